#pragma once

namespace recto::cli {

// Page faults would be a third of a short run. This has the C library keep the memory that is
// freed, and start with a heap in huge pages. It bears on the whole process, so no library calls
// it.
void prepare_heap();

}  // namespace recto::cli
