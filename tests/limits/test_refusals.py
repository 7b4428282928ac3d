"""Input past each limit is refused with that limit, and nothing is written. measure.py times it."""

from inputs import REFUSED

from harness import KgenTest, main


class Refusals(KgenTest):
    def test_each_limit(self):
        for name, (message, make) in REFUSED.items():
            with self.subTest(name):
                job = make()
                job.write(self.folder)
                self.assertIn(message, self.kgen(*job.arguments.split(), status=2).stderr)
                self.assertEqual({path.name for path in self.folder.iterdir()}, set(job.files))
            for path in self.folder.iterdir():
                path.unlink()


if __name__ == "__main__":
    main()
