#include "gen/llvm/signatures.h"

#include "gen/build/signature.h"
#include "gen/builtins/builtins.h"
#include "gen/llvm/back_end.h"

#include <string.h>

enum {
    CLANG_LOCAL_SPACE = 2,
    CLANG_CONSTANT_SPACE = 3
}; /* of clang's LangAS, whatever the target */

typedef struct {
    job *job;
    const unit *unit;
} checker;

const char *take_string(job *j, CXString string)
{
    const size_t prefix = strlen(BUILTINS_RENAMED);
    char *text = job_format(j, "%s", clang_getCString(string));
    clang_disposeString(string);
    for (char *at = text; (at = strstr(at, BUILTINS_RENAMED));)
        memmove(at, at + prefix, strlen(at + prefix) + 1);
    return text;
}

kgen_type scalar_type(CXType type)
{
    static const kgen_type types[] = {
        [CXType_Int] = KGEN_TYPE_I32,    [CXType_UInt] = KGEN_TYPE_U32,
        [CXType_Long] = KGEN_TYPE_I64,   [CXType_ULong] = KGEN_TYPE_U64,
        [CXType_Float] = KGEN_TYPE_F32,  [CXType_Double] = KGEN_TYPE_F64,
        [CXType_Char_S] = KGEN_TYPE_I8,  [CXType_SChar] = KGEN_TYPE_I8,
        [CXType_UChar] = KGEN_TYPE_U8,   [CXType_Short] = KGEN_TYPE_I16,
        [CXType_UShort] = KGEN_TYPE_U16, [CXType_Half] = KGEN_TYPE_F16,
        [CXType_Bool] = KGEN_TYPE_U8,
    };
    if (type.kind == CXType_Enum)
        type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    return (size_t)type.kind < COUNT_OF(types) ? types[type.kind] : 0;
}

static kgen_type value_type(CXType type)
{
    long long size = clang_Type_getSizeOf(type);
    if (type.kind == CXType_Record)
        return size > 0 && size < KGEN_TYPE_BYTES ? KGEN_TYPE_STRUCT(size) : 0;
    if (type.kind != CXType_ExtVector)
        return scalar_type(type);
    kgen_type lane = scalar_type(clang_getCanonicalType(clang_getElementType(type)));
    kgen_type vector = KGEN_TYPE_VECTOR(lane, clang_getNumElements(type));
    return kgen_type_size(vector) ? vector : 0;
}

kgen_argument_info read_argument(job *j, CXCursor function, unsigned index)
{
    CXCursor parameter = clang_Cursor_getArgument(function, index);
    const char *name = take_string(j, clang_getCursorSpelling(parameter));
    if (!*name)
        name = job_format(j, "argument_%u", index + 1);
    CXType type = argument_type(function, index);
    if (type.kind != CXType_Pointer)
        return (kgen_argument_info){name, KGEN_PASS_VALUE, value_type(type)};

    CXType element = clang_getPointeeType(type);
    unsigned space = clang_getAddressSpace(element);
    bool read_only = space == CLANG_CONSTANT_SPACE || clang_isConstQualifiedType(element);
    kgen_passing passing = read_only ? KGEN_PASS_INPUT : KGEN_PASS_BUFFER;
    /* To the host, a buffer of float4 is a buffer of float, and one of void is one of bytes. */
    while (clang_getNumElements(element) >= 0)
        element = clang_getCanonicalType(clang_getElementType(element));
    return (kgen_argument_info){name, space == CLANG_LOCAL_SPACE ? KGEN_PASS_LOCAL : passing,
                                value_type(element) ? value_type(element) : KGEN_TYPE_U8};
}

/* The function's own type has arrays as the pointers that they stand for. */
CXType argument_type(CXCursor function, unsigned index)
{
    CXType whole = clang_getCanonicalType(clang_getCursorType(function));
    return clang_getCanonicalType(clang_getArgType(whole, index));
}

static const char *read_signature(job *j, const char *name, CXCursor function)
{
    size_t count = (size_t)clang_Cursor_getNumArguments(function);
    kgen_argument_info *arguments = JOB_NEW(j, kgen_argument_info, count);
    for (size_t i = 0; i < count; i++)
        arguments[i] = read_argument(j, function, (unsigned)i);
    return kernel_signature(
        j, &(kgen_kernel_info){.name = name, .arguments = arguments, .argument_count = count});
}

location presumed_location(job *j, CXSourceLocation place)
{
    CXString file;
    unsigned line, column;
    clang_getPresumedLocation(place, &file, &line, &column);
    return (location){take_string(j, file), (int)line, (int)column, NULL};
}

static bool check_function(job *j, const unit *u, CXCursor function)
{
    const char *name = take_string(j, clang_getCursorSpelling(function));
    for (const kernel_row *row = u->rows; row < u->rows + u->row_count; row++) {
        if (strcmp(row->name, name) != 0)
            continue;
        const char *found = read_signature(j, name, function);
        if (strcmp(found, row->signature) != 0)
            return fail_input(j, presumed_location(j, clang_getCursorLocation(function)),
                              "the arguments of kernel %s are not those of its table\n"
                              "  source: %s\n  table:  %s",
                              unit_describe(j, u, name), found, row->signature);
    }
    return true;
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    const checker *c = data;
    if (cursor.kind == CXCursor_FunctionDecl && !check_function(c->job, c->unit, cursor))
        return CXChildVisit_Break;
    return CXChildVisit_Continue;
}

CXTranslationUnit unit_parse(job *j, const unit *u, CXIndex index)
{
    static const char *const options[] = {
        "-xcl", "-cl-std=CL1.2", "-cl-no-stdinc", "-nogpulib", "--no-default-config",
        /* Not every device computes in half, and no two read the same from an unset variable. */
        "-Xclang", "-cl-ext=-cl_khr_fp16", "-Wuninitialized", "-Wno-ignored-pragmas"};
    process command = {0};
    process_add_argument(j, &command, "--target=%s", back_end_of(u->request->target)->triple);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        process_add_argument(j, &command, "%s", options[i]);
    unit_add_options(j, u, &command);

    struct CXUnsavedFile file = {"unit.cl", u->text, strlen(u->text)};
    CXTranslationUnit parsed = clang_parseTranslationUnit(
        index, file.Filename, command.arguments, (int)command.argument_count, &file, 1,
        u->request->describe ? CXTranslationUnit_None : CXTranslationUnit_SkipFunctionBodies);
    if (!parsed)
        fail_run(j, "libclang cannot read %s", u->request->input_name);
    return parsed;
}

bool signatures_check(job *j, const unit *u)
{
    CXIndex index = clang_createIndex(false, false);
    CXTranslationUnit parsed = unit_parse(j, u, index);
    bool ok = parsed &&
              !clang_visitChildren(clang_getTranslationUnitCursor(parsed), visit, &(checker){j, u});
    clang_disposeTranslationUnit(parsed);
    clang_disposeIndex(index);
    return ok;
}
