/* Decides how a kernel's threads are dealt to SIMD lanes. */
#include "backends/cpu/cpu.h"

/* More lanes at once hide latency and keep a warp in one group, but they make longer code, which in a
 * large kernel is slow to compile and spills. The limits are counts of instructions. */
enum { SMALL_KERNEL = 600, LARGE_KERNEL = 2000, HUGE_KERNEL = 10000, NARROWEST = 8, USUAL_ROW = 16 };
/* The longest rows for which whole warps, with their gathers, beat groups that are mostly empty. */
enum { SHORT_ROW_IN_WARP = 8, SHORT_ROW = 4 };
/* A shuffle's quick way adds three blocks. Allocating registers takes time as blocks times live values. */
enum { MANY_SHUFFLES = 512 };

typedef struct {
    size_t instructions, shuffles;
    bool sees_warps;     /* it can tell which threads share a warp */
    bool sees_rows;      /* it reads a thread's y or z */
    bool flattens_rows;  /* it has planes, or numbers threads across rows that may be short */
    bool needs_lockstep; /* it may count on a warp's lanes running together, without saying where */
} Survey;

CallForm cpu_call_form(LLVMValueRef function) {
    if (LLVMGetLinkage(function) == LLVMExternalLinkage)
        return CALL_AS_KERNEL;
    if (ir_has_string_attribute(function, NEUTRAL_WHOLE_WARP))
        return CALL_AS_WARP;
    return neutral_is_cold(function) || ir_has_string_attribute(function, CPU_SCALAR) ? CALL_BY_LANE
                                                                                      : CALL_AS_GROUP;
}

unsigned cpu_function_width(const CpuKernel *kernel, LLVMValueRef function) {
    bool takes_warp = kernel->facts.layout != LAYOUT_THREADS && cpu_call_form(function) == CALL_AS_WARP;
    return takes_warp ? WARP_SIZE : kernel->facts.width;
}

bool cpu_is_warp_synchronous(LLVMValueRef instruction) {
    if ((!LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction)) || !LLVMGetVolatile(instruction))
        return false;
    LLVMValueRef address = LLVMGetOperand(instruction, LLVMIsAStoreInst(instruction) ? 1 : 0);
    return LLVMGetPointerAddressSpace(LLVMTypeOf(address)) != SPACE_GLOBAL;
}

static bool is_thread_id(LLVMValueRef value, unsigned axis) {
    return LLVMIsACallInst(value) && builtin_of(value) == BUILTIN_THREAD_ID &&
           LLVMConstIntGetZExtValue(LLVMGetOperand(value, 0)) == axis;
}

static bool may_be_short_length(LLVMValueRef factor, bool is_shift) {
    if (!LLVMIsAConstantInt(factor))
        return LLVMIsALoadInst(factor) != NULL;
    return LLVMConstIntGetZExtValue(factor) <=
           (is_shift ? (unsigned)__builtin_ctz(SHORT_ROW_IN_WARP) : SHORT_ROW_IN_WARP);
}

static bool is_start_of_short_row(LLVMValueRef value) {
    LLVMOpcode opcode = LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : LLVMRet;
    for (unsigned i = 0; i < 2 && (opcode == LLVMMul || opcode == LLVMShl); i++)
        if (is_thread_id(LLVMGetOperand(value, i), 1) &&
            may_be_short_length(LLVMGetOperand(value, !i), opcode == LLVMShl))
            return true;
    return false;
}

static bool flattens_rows(LLVMValueRef instruction) {
    for (unsigned i = 0; i < 2 && LLVMGetInstructionOpcode(instruction) == LLVMAdd; i++)
        if (is_thread_id(LLVMGetOperand(instruction, i), 0) &&
            is_start_of_short_row(LLVMGetOperand(instruction, !i)))
            return true;
    return is_thread_id(instruction, 2);
}

static void survey_instruction(Survey *survey, LLVMValueRef instruction) {
    Builtin builtin = builtin_of(instruction);
    survey->sees_rows |= builtin == BUILTIN_THREAD_ID && !LLVMIsNull(LLVMGetOperand(instruction, 0));
    survey->flattens_rows |= flattens_rows(instruction);
    survey->sees_warps |=
        builtin == BUILTIN_LANE_ID || (builtin >= BUILTIN_NAMED_BARRIER && builtin <= BUILTIN_ACTIVE_MASK);
    survey->needs_lockstep |= builtin == BUILTIN_ACTIVE_MASK || cpu_is_warp_synchronous(instruction);
    survey->shuffles += builtin == BUILTIN_SHUFFLE;
    survey->instructions += !cpu_calls(instruction, CPU_MARKED_FLUSH);
}

static Survey survey_kernel(const CpuKernel *kernel) {
    Survey survey = {0};
    IR_EACH_FUNCTION (function, kernel->module) {
        CallForm form = cpu_call_form(function);
        survey.sees_warps |= form == CALL_AS_WARP;
        if (form == CALL_AS_KERNEL || form == CALL_AS_GROUP)
            IR_EACH_BLOCK (block, function)
                IR_EACH_INSTRUCTION (instruction, block)
                    survey_instruction(&survey, instruction);
    }
    return survey;
}

void cpu_choose_vector_layout(CpuKernel *kernel) {
    Survey survey = survey_kernel(kernel);
    kernel->is_huge = survey.instructions > HUGE_KERNEL;
    kernel->sees_rows = survey.sees_rows;
    kernel->has_many_shuffles = survey.shuffles > MANY_SHUFFLES;
    if (survey.needs_lockstep || kernel->is_for_short_rows) {
        kernel->facts =
            (CpuFacts){.layout = survey.sees_rows ? LAYOUT_WARPS : LAYOUT_WARP_ROWS, .width = WARP_SIZE};
        return;
    }
    unsigned registers = survey.instructions <= SMALL_KERNEL   ? 4
                         : survey.instructions <= LARGE_KERNEL ? 2
                                                               : 1;
    /* Two registers cost less than a warp whose halves must meet in the runtime. */
    if (survey.sees_warps && kernel->level->vector_lanes * 2 == WARP_SIZE)
        registers = 2;
    unsigned width = registers * kernel->level->vector_lanes;
    /* A group never spans two rows. Those of a 2-D block are mostly 16 long, or a warp if it sees warps. */
    unsigned widest = survey.sees_rows && !survey.sees_warps ? USUAL_ROW : WARP_SIZE;
    kernel->facts = (CpuFacts){
        .layout = survey.sees_warps ? LAYOUT_WARP_ROWS : LAYOUT_ROWS,
        .width = width < NARROWEST ? NARROWEST
                 : width < widest  ? width
                                   : widest,
    };
    if (survey.flattens_rows && !kernel->is_huge)
        kernel->facts.short_row = survey.sees_warps ? SHORT_ROW_IN_WARP : SHORT_ROW;
}

const char *cpu_find_growing_stack(CpuKernel *kernel) {
    IR_EACH_FUNCTION (function, kernel->module) {
        if (LLVMIsDeclaration(function))
            continue;
        if (calls_is_recursive(kernel->arena, function))
            return "recursion";
        IR_EACH_BLOCK (block, function)
            IR_EACH_INSTRUCTION (instruction, block)
                if (cpu_is_dynamic_alloca(instruction))
                    return "alloca";
    }
    return NULL;
}

bool cpu_is_dynamic_alloca(LLVMValueRef instruction) {
    return LLVMIsAAllocaInst(instruction) &&
           (!LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) ||
            LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(instruction)));
}
