"""The tool that measures the suite's power makes mutants that load, and tells their fates apart."""

import random

import harness
from mutation import campaign, mutants

PTX = """.visible .entry k(
\tld.param.u64 \t%rd1, [k_param_0];
\t@%p1 ld.global.v2.f32 \t{%f1, %f2}, [%rd1+8];
\tmul.rn.f32 \t%f3, %f1, 0f40000000;
\tbar.sync \t0;
"""


class First(random.Random):
    def choice(self, options):
        return options[0]


class Mutation(harness.KgenTest):
    def test_each_kind_of_change(self):
        self.assertEqual(
            [(m.kind, m.function, m.line, m.new) for m in mutants.all_mutants(PTX, First())],
            [
                ("index", "k", 3, "@%p1 ld.global.v2.f32 {%f1, %f2}, [%rd1+0];"),
                ("constant", "k", 4, "mul.rn.f32 %f3, %f1, 0f40100000;"),
                ("operator", "k", 4, "add.rn.f32 %f3, %f1, 0f40000000;"),
                ("barrier", "k", 5, ""),
            ],
        )

    def test_a_few_mutants_of_sections(self):
        subject = campaign.Subject("sections", self.folder)
        sample = subject.sample(seed=1, count=2)
        self.assertEqual([m.kind for m in sample], [k for k in mutants.KINDS for _ in range(2)])
        self.assertEqual(sample, subject.sample(seed=1, count=2))
        self.assertGreaterEqual([subject.fate(m) for m in sample].count("caught"), 5)

        barrier = sample[-1]
        self.assertEqual(subject.fate(barrier._replace(new=barrier.old)), "ran unnoticed")
        with self.assertRaisesRegex(RuntimeError, "not run to a verdict"):
            subject.fate(barrier._replace(new="nonsense;"))


if __name__ == "__main__":
    harness.main()
