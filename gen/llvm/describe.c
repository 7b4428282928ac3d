#include "gen/llvm/describe.h"

#include "gen/llvm/bitcode.h"
#include "gen/llvm/emit.h"
#include "gen/llvm/hazards.h"
#include "gen/llvm/kernels.h"
#include "gen/llvm/signatures.h"

#include <llvm-c/Core.h>

#include <string.h>

enum { MOST_RUNS = 4096 };

static void print_field(const char *text, FILE *out)
{
    fputc('\t', out);
    for (; *text; text++)
        fputc(*text == '\t' || *text == '\n' ? ' ' : *text, out);
}

void describe_place(const char *kind, location where, FILE *out)
{
    fputs(kind, out);
    print_field(where.file, out);
    fprintf(out, "\t%d\t%d", where.line, where.column);
}

/* Returns whether there was no error. */
static bool describe_diagnostics(job *j, CXTranslationUnit parsed, FILE *out)
{
    bool sound = true;
    for (unsigned i = 0; i < clang_getNumDiagnostics(parsed); i++) {
        CXDiagnostic d = clang_getDiagnostic(parsed, i);
        bool error = clang_getDiagnosticSeverity(d) >= CXDiagnostic_Error;
        sound &= !error;
        describe_place(error ? "error" : "warning",
                       presumed_location(j, clang_getDiagnosticLocation(d)), out);
        print_field(take_string(j, clang_getDiagnosticSpelling(d)), out);
        fputc('\n', out);
        clang_disposeDiagnostic(d);
    }
    return sound;
}

/* Where the numbers lie in a type ------------------------------------------------------------- */

typedef struct {
    kgen_type type;
    long long offset, count;
} run;

typedef struct {
    job *job;
    run *runs;
    size_t run_count;
} layout;

typedef struct {
    job *job;
    CXCursor *items;
    size_t count;
} field_list;

static enum CXVisitorResult add_field(CXCursor field, CXClientData data)
{
    field_list *list = data;
    JOB_APPEND(list->job, list->items, list->count, field);
    return CXVisit_Continue;
}

static long long field_size(CXCursor field)
{
    return clang_Type_getSizeOf(clang_getCursorType(field));
}

/* A union counts as the first of its largest members. */
static field_list fields_of(job *j, CXType record)
{
    field_list list = {.job = j};
    clang_Type_visitFields(record, add_field, &list);
    if (clang_getTypeDeclaration(record).kind != CXCursor_UnionDecl)
        return list;
    for (size_t i = 1; i < list.count; i++)
        if (field_size(list.items[i]) > field_size(list.items[0]))
            list.items[0] = list.items[i];
    list.count = list.count > 0;
    return list;
}

static void add_run(layout *l, run r)
{
    run *last = l->run_count ? &l->runs[l->run_count - 1] : NULL;
    if (last && last->type == r.type &&
        last->offset + last->count * (long long)kgen_type_size(r.type) == r.offset)
        last->count += r.count;
    else
        JOB_APPEND(l->job, l->runs, l->run_count, r);
}

static void lay_out(layout *l, CXType type, long long offset)
{
    type = clang_getCanonicalType(type);
    long long count = clang_getNumElements(type);
    if (type.kind == CXType_Record) {
        field_list fields = fields_of(l->job, type);
        for (size_t i = 0; i < fields.count; i++)
            lay_out(l, clang_getCursorType(fields.items[i]),
                    offset + clang_Cursor_getOffsetOfField(fields.items[i]) / 8);
    } else if (count >= 0) {
        CXType element = clang_getCanonicalType(clang_getElementType(type));
        if (scalar_type(element))
            add_run(l, (run){scalar_type(element), offset, count});
        else
            for (long long i = 0; i < count && l->run_count <= MOST_RUNS; i++)
                lay_out(l, element, offset + i * clang_Type_getSizeOf(element));
    } else if (scalar_type(type)) {
        add_run(l, (run){scalar_type(type), offset, 1});
    }
}

static void refuse_argument(job *j, CXCursor function, unsigned index, FILE *out)
{
    CXCursor argument = clang_Cursor_getArgument(function, index);
    describe_place("error", presumed_location(j, clang_getCursorLocation(argument)), out);
    fprintf(out, "\tan argument cannot have the type '%s'\n",
            take_string(j, clang_getTypeSpelling(argument_type(function, index))));
}

/* What has no layout, or too long a one, counts as bytes. */
static void describe_argument(job *j, CXCursor function, unsigned index, FILE *out)
{
    kgen_argument_info info = read_argument(j, function, index);
    CXType type = argument_type(function, index);
    if (!info.type) {
        refuse_argument(j, function, index, out);
        return;
    }
    if (type.kind == CXType_Pointer)
        type = clang_getPointeeType(type);
    long long bytes = clang_Type_getSizeOf(type) > 0 ? clang_Type_getSizeOf(type) : 1;
    fprintf(out, "argument\t%s\t%u\t%u\t%lld\n", info.name, info.passing, info.type, bytes);

    layout l = {.job = j};
    lay_out(&l, type, 0);
    if (l.run_count == 0 || l.run_count > MOST_RUNS) {
        fprintf(out, "run\t%d\t0\t%lld\n", KGEN_TYPE_U8, bytes);
        return;
    }
    field_list fields = type.kind == CXType_Record ? fields_of(j, type) : (field_list){0};
    for (size_t i = 0; i < fields.count; i++)
        fprintf(out, "field\t%s\n", take_string(j, clang_getCursorSpelling(fields.items[i])));
    for (const run *r = l.runs; r < l.runs + l.run_count; r++)
        fprintf(out, "run\t%u\t%lld\t%lld\n", r->type, r->offset, r->count);
}

/* Kernels ------------------------------------------------------------------------------------- */

typedef struct {
    job *job;
    LLVMModuleRef module;
    FILE *out;
} describer;

/* clang has no fault to find with an image that is only passed. */
static enum CXChildVisitResult refuse_images(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    const describer *d = data;
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++) {
        enum CXTypeKind kind = argument_type(cursor, (unsigned)i).kind;
        if (kind >= CXType_OCLImage1dRO && kind <= CXType_OCLSampler)
            refuse_argument(d->job, cursor, (unsigned)i, d->out);
    }
    return CXChildVisit_Continue;
}

/* libclang does not say which functions are kernels, but the IR does. */
static enum CXChildVisitResult describe_kernel(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    const describer *d = data;
    if (cursor.kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor))
        return CXChildVisit_Continue;
    const char *name = take_string(d->job, clang_getCursorSpelling(cursor));
    LLVMValueRef function = LLVMGetNamedFunction(d->module, name);
    if (!function || !is_kernel(function))
        return CXChildVisit_Continue;
    uint32_t size[3];
    read_group_size(function, size);
    fprintf(d->out, "kernel\t%s\t%u\t%u\t%u\t%llu\n", name, size[0], size[1], size[2],
            padded_local_bytes(function));
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++)
        describe_argument(d->job, cursor, (unsigned)i, d->out);
    return CXChildVisit_Continue;
}

bool describe_unit(job *j, const unit *u, LLVMContextRef context, LLVMTargetMachineRef machine,
                   FILE *out)
{
    fputs("unit\n", out);
    CXIndex index = clang_createIndex(false, false);
    CXTranslationUnit parsed = unit_parse(j, u, index);
    if (parsed)
        clang_visitChildren(clang_getTranslationUnitCursor(parsed), refuse_images,
                            &(describer){j, NULL, out});
    if (parsed && describe_diagnostics(j, parsed, out)) {
        LLVMModuleRef module = bitcode_compile(j, context, u);
        if (module && run_passes(j, machine, module, "function(sroa)")) {
            clang_visitChildren(clang_getTranslationUnitCursor(parsed), describe_kernel,
                                &(describer){j, module, out});
            hazards_describe(j, module, out);
        }
        if (module)
            LLVMDisposeModule(module);
    }
    clang_disposeTranslationUnit(parsed);
    clang_disposeIndex(index);
    return j->error.kind == FAULT_NONE;
}
