"""kgen needs no MPI, and says so when a launcher starts it without its module."""

import shutil

from flows import FlowTest

from harness import KGEN, main


class WithoutMpi(FlowTest):
    def test_refuses_to_be_one_of_several_ranks(self):
        (self.folder / "bin").mkdir()
        alone = shutil.copy(KGEN, self.folder / "bin")
        for rank in 0, 1:
            launched = f"OMPI_COMM_WORLD_RANK={rank}", "OMPI_COMM_WORLD_SIZE=2"
            process = self.start(["env", *launched, alone, "run", "lbm"])
            self.assertRegex(process.communicate()[1], "built without MPI.*\nnote: install")
            self.assertEqual(process.returncode, 2)

    def test_the_program_does_not_link_it(self):
        self.assertNotIn(b"libmpi.so", KGEN.read_bytes())


main()
