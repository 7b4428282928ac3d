#include "gen/llvm/arguments.h"

#include "gen/llvm/emit.h"
#include "gen/llvm/instructions.h"
#include "runtime/core/bundle_format.h"

#include <llvm-c/IRReader.h>

#include <string.h>

static bool points_to(LLVMValueRef value, unsigned space)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind &&
           LLVMGetPointerAddressSpace(type) == space;
}

static bool takes_pointer_to(LLVMValueRef function, unsigned space)
{
    for (LLVMValueRef p = LLVMGetFirstParam(function); p; p = LLVMGetNextParam(p))
        if (points_to(p, space))
            return true;
    return false;
}

static LLVMValueRef dynamic_local_memory(LLVMModuleRef module)
{
    LLVMValueRef array = LLVMGetNamedGlobal(module, DYNAMIC_LOCAL_MEMORY);
    if (array)
        return array;
    LLVMTypeRef type = LLVMArrayType2(LLVMInt8TypeInContext(LLVMGetModuleContext(module)), 0);
    array = LLVMAddGlobalInAddressSpace(module, type, DYNAMIC_LOCAL_MEMORY, LOCAL_SPACE);
    LLVMSetAlignment(array, BUNDLE_LOCAL_ALIGNMENT);
    return array;
}

static void copy_attributes(job *j, LLVMValueRef from, LLVMValueRef to, LLVMAttributeIndex index)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    LLVMAttributeRef *attributes = JOB_NEW(j, LLVMAttributeRef, count);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

/* The argument's own type, if that can be passed. */
static LLVMTypeRef passed_type(LLVMValueRef argument)
{
    LLVMTypeRef type = LLVMTypeOf(argument);
    LLVMContextRef context = LLVMGetTypeContext(type);
    if (points_to(argument, LOCAL_SPACE))
        return LLVMInt32TypeInContext(context);
    LLVMTypeRef lane = lane_type(argument);
    if (!is_vector(type) || LLVMGetTypeKind(lane) != LLVMIntegerTypeKind ||
        LLVMGetIntTypeWidth(lane) >= 32)
        return type;
    unsigned lanes = LLVMGetVectorSize(type),
             bits = LLVMGetIntTypeWidth(lane) * (lanes + lanes % 2);
    return bits <= 64 ? LLVMIntTypeInContext(context, bits)
                      : LLVMVectorType(LLVMInt32TypeInContext(context), bits / 32);
}

static LLVMValueRef unpack(LLVMBuilderRef builder, LLVMValueRef words, LLVMTypeRef type)
{
    LLVMContextRef context = LLVMGetTypeContext(type);
    if (LLVMGetVectorSize(type) == 3) {
        unsigned bits = 3 * LLVMGetIntTypeWidth(LLVMGetElementType(type));
        words = LLVMBuildTrunc(builder, words, LLVMIntTypeInContext(context, bits), "");
    }
    return LLVMBuildBitCast(builder, words, type, "");
}

static bool needs_lowering(LLVMValueRef kernel)
{
    for (LLVMValueRef p = LLVMGetFirstParam(kernel); p; p = LLVMGetNextParam(p))
        if (passed_type(p) != LLVMTypeOf(p))
            return true;
    return false;
}

/* A function's type cannot be changed, so this makes one like it, with no name or body yet. */
static LLVMValueRef declare_lowered(job *j, LLVMValueRef kernel)
{
    LLVMModuleRef module = LLVMGetGlobalParent(kernel);
    LLVMContextRef context = LLVMGetModuleContext(module);
    unsigned count = LLVMCountParams(kernel);
    LLVMTypeRef *types = JOB_NEW(j, LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        types[i] = passed_type(LLVMGetParam(kernel, i));
    LLVMValueRef made = LLVMAddFunction(
        module, "", LLVMFunctionType(LLVMVoidTypeInContext(context), types, count, false));
    LLVMSetFunctionCallConv(made, LLVMGetFunctionCallConv(kernel));
    LLVMSetVisibility(made, LLVMGetVisibility(kernel));
    copy_attributes(j, kernel, made, LLVMAttributeFunctionIndex);
    for (unsigned i = 0; i < count; i++)
        if (types[i] == LLVMTypeOf(LLVMGetParam(kernel, i)))
            copy_attributes(j, kernel, made, i + 1);

    size_t entry_count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(kernel, &entry_count);
    for (unsigned i = 0; i < entry_count; i++)
        LLVMGlobalSetMetadata(made, LLVMValueMetadataEntriesGetKind(entries, i),
                              LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return made;
}

/* The mask changes no offset: it shows LLVM the alignment, so that it may widen accesses. */
static LLVMValueRef address_at(LLVMBuilderRef builder, LLVMValueRef memory, LLVMValueRef offset)
{
    LLVMTypeRef word = LLVMTypeOf(offset);
    LLVMValueRef mask = LLVMConstInt(word, INT32_MAX & -BUNDLE_LOCAL_ALIGNMENT, false);
    LLVMValueRef aligned = LLVMBuildAnd(builder, offset, mask, "");
    return LLVMBuildGEP2(builder, LLVMInt8TypeInContext(LLVMGetTypeContext(word)), memory, &aligned,
                         1, "");
}

LLVMValueRef arguments_lower(job *j, LLVMValueRef kernel)
{
    if (!needs_lowering(kernel))
        return kernel;
    LLVMModuleRef module = LLVMGetGlobalParent(kernel);
    LLVMValueRef made = declare_lowered(j, kernel);
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(kernel));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(made, block);
    }

    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(made)));
    unsigned locals = 0;
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++) {
        LLVMValueRef old = LLVMGetParam(kernel, i), value = LLVMGetParam(made, i);
        if (points_to(old, LOCAL_SPACE)) {
            LLVMValueRef memory = dynamic_local_memory(module);
            value = locals++ ? address_at(builder, memory, value) : memory;
        } else if (LLVMTypeOf(old) != LLVMTypeOf(value)) {
            value = unpack(builder, value, LLVMTypeOf(old));
        }
        LLVMReplaceAllUsesWith(old, value);
    }
    LLVMDisposeBuilder(builder);

    const char *name = value_name(j, kernel);
    LLVMReplaceAllUsesWith(kernel, made); /* in NVPTX's annotations */
    LLVMDeleteFunction(kernel);
    LLVMSetValueName2(made, name, strlen(name));
    return made;
}

/* An address space is part of a type, and the C API changes no types: so the IR's text is edited.
 * In it, a string is between quotes and holds none. */
static void make_constant_global(char *text)
{
    static const char constant[] = "addrspace(4)";
    bool quoted = false;
    for (char *at = text; *at; at++) {
        quoted = *at != '\n' && quoted != (*at == '"');
        if (!quoted && *at == 'a' && strncmp(at, constant, strlen(constant)) == 0)
            *strchr(at, '4') = '0' + GLOBAL_SPACE;
    }
}

LLVMModuleRef arguments_lower_constant(job *j, LLVMModuleRef module)
{
    LLVMValueRef f = LLVMGetFirstFunction(module);
    while (f && (LLVMGetLinkage(f) != LLVMExternalLinkage || LLVMIsDeclaration(f) ||
                 !takes_pointer_to(f, CONSTANT_SPACE)))
        f = LLVMGetNextFunction(f);
    if (!f)
        return module;

    char *text = LLVMPrintModuleToString(module), *message = NULL;
    make_constant_global(text);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "");
    LLVMDisposeMessage(text);
    LLVMModuleRef lowered = NULL;
    if (LLVMParseIRInContext(LLVMGetModuleContext(module), buffer, &lowered, &message))
        fail_run(j, "LLVM: %s", message);
    LLVMDisposeMessage(message);
    return lowered;
}
