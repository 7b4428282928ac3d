/* The rpn suite. */
#include "tools/rpn/verify.h"

#include "tools/rpn/population.h"
#include "tools/rpn/rpn.h"

#include <string.h>

static bool has_machine(const kgen_bundle *bundle)
{
    return rpn_has_kernel(bundle, "drop_in");
}

static bool has_strict_machine(const kgen_bundle *bundle)
{
    return has_machine(bundle) && !rpn_is_fast(bundle);
}

static bool has_programs(const kgen_bundle *bundle)
{
    return rpn_has_kernel(bundle, "compiled") &&
           kgen_bundle_parameter(bundle, "programs.outputs", KGEN_PARAMETER_TEXTS, 1);
}

static bool has_strict_programs(const kgen_bundle *bundle)
{
    return has_programs(bundle) && !rpn_is_fast(bundle);
}

static bool has_faults(const kgen_bundle *bundle)
{
    return has_programs(bundle) && strcmp(kgen_bundle_manifest(bundle)->name, "rpn-faults") == 0;
}

static const verify_case cases[] = {
    {"opcode examples", has_machine, rpn_check_examples, NULL},
    {"opcode edge values", has_machine, rpn_check_edges, NULL},
    {"opcode drawn values", has_strict_machine, rpn_check_drawn_values, NULL},
    {"opcode fine values", has_strict_machine, rpn_check_fine_values, NULL},
    {"machine errors", has_machine, rpn_check_errors, NULL},
    {"drop-in entry points", has_machine, rpn_check_entry_points, NULL},
    {"the machine's own opcodes", has_machine, rpn_check_own_opcodes, NULL},
    {"compiled programs", has_programs, rpn_check_compiled, NULL},
    {"kernels and folding agree", has_strict_programs, rpn_check_agreement, NULL},
    {"reported faults", has_faults, rpn_check_faults, NULL},
    POPULATION_VERIFY_CASES};

static const verify_case random_cases[] = {
    {"random rows", has_strict_programs, rpn_check_random_rows, NULL},
    {"random stack programs", has_strict_machine, rpn_check_random_programs, NULL},
    {"random population", population_applies_strictly, population_check_random, NULL}};

/* clang-format off */
#define TEN(c) "+" c "0+" c "1+" c "2+" c "3+" c "4+" c "5+" c "6+" c "7+" c "8+" c "9"
#define HUNDRED(c) TEN(c "0") TEN(c "1") TEN(c "2") TEN(c "3") TEN(c "4") \
                   TEN(c "5") TEN(c "6") TEN(c "7") TEN(c "8") TEN(c "9")

static const preset_variant variants[] = {
    {"rpn-opcodes", 0, {"programs=opcodes", "kernels=compiled"}},
    {"rpn-k3d", 0, {"dialect=k3d", "programs=opcodes", "kernels=compiled",
                    "keep=[eq, mod, log2, log10, gamma, factorial, binomial, beta]"}},
    /* It also has a table of its own: a subset, renumbered, with an addition. */
    {"rpn-faults", 0, {
        "dialect=k3d",
        "keep=[add, sub, neg, pow, mod, log, dot, swap, scale, mag]",
        "codes={add: 0x0b, sub: 0x0a, dot: 0x7fff}",
        "opcodes=[{name: half_product, stack: a b -- y, body: a * b / 2, fails: a > 100, "
                  "examples: [3 4 -> 6, 101 1 -> fails]}]",
        "values={next: x + 1}",
        "gradients=[x]",
        "programs={sign_inside: (-x)^2, sign_outside: -x^2, "
                  "remainder_folded: {rpn: -7 5 mod}, remainder: {rpn: minus_seven five mod}, "
                  "power_folded: {rpn: 4 -2 ^}, power: {rpn: four minus_two ^}, "
                  "types: {rpn: '[1,2,3] [4,5,6] dot [0,1,0] swap scale mag'}, "
                  "logarithm: log(two - 2), own: 'half_product(x, next)', "
                  "wide_sum: " HUNDRED("c1") HUNDRED("c2") HUNDRED("c3") "}"}},
};
/* clang-format on */

const verify_suite rpn_verify_suite = {.cases = cases,
                                       .case_count = COUNT_OF(cases),
                                       .variants = variants,
                                       .variant_count = COUNT_OF(variants),
                                       .random_cases = random_cases,
                                       .random_case_count = COUNT_OF(random_cases)};
