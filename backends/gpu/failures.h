/* Where a wave ends itself on a failure, nothing that follows runs, so the code may as well go on with the
 * other side of the branch. As exits, each check's failing side would run last, which is never if the other
 * side waits for it; and a kernel with hundreds of checks would take minutes to compile. */
#pragma once

#include "backends/gpu/convergence.h"

/* Whether a function has an `unreachable`. */
bool failures_may_occur(LLVMValueRef function);

/* Whether an edge is the doomed side of a branch whose other side is not. */
bool failures_can_rejoin(const Convergence *convergence, const FlowBlock *from, const FlowBlock *to);

/* Gives each such edge its own copy of what lies behind it, which then rejoins. The stations do not change.
 */
void failures_rejoin(Gpu *gpu, const Convergence *convergence);

/* Whether some threads meet others and can then only fail, so that they have nothing to rejoin. */
bool failures_follow_sites(const Convergence *convergence);

/* Puts a return in the place of each `unreachable`. */
void failures_return(Gpu *gpu, LLVMValueRef function);
