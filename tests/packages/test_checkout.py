"""The guides that build kgen itself. They share the copy that the workflow builds."""

import re

from harness import BUILD, KgenTest, main
from support import pages
from support.copies import as_a_user, copy_source, reusing_the_build
from support.host import output_of


class Guides(KgenTest):
    def test_github_actions_then_a_new_family_then_a_new_gpu(self):
        with as_a_user(BUILD / "bin"):
            pages.follow("guides/github-actions.md", self.folder)
        workflow = (self.folder / ".github/workflows/kernels.yml").read_text()
        checkout = copy_source(self.folder / re.search(r"(?m)^ +path: (\S+)$", workflow)[1])
        steps = re.findall(r"(?m)^( +)run: >?((?:.*)(?:\n\1 .*)*)", workflow)
        build, compare = (" ".join(text.split()) for _, text in steps)

        self.enterContext(reusing_the_build(self.folder, self.write("copied", "")))
        for step in (build, compare):
            output_of("sh", "-ec", step, cwd=self.folder)
        self.assertIn("sim:gfx942", (self.folder / "report.xml").read_text())
        pages.edit(self.folder / "kernels/add.cl", "0.1f", "0.2f")
        with self.assertRaisesRegex(AssertionError, "saved"):
            output_of("sh", "-ec", compare, cwd=self.folder)

        for guide in ("new-family", "new-gpu"):
            with self.subTest(guide):
                pages.follow(f"guides/{guide}.md", checkout)


if __name__ == "__main__":
    main()
