// A program for AddressSanitizer. With OWN_OPTIONS it sets the runtime's defaults, as CUDA programs
// have to. With an argument it overruns a buffer.
#ifdef OWN_OPTIONS
extern "C" const char* __asan_default_options() { return "protect_shadow_gap=0:exitcode=42"; }
#endif

int main(int argc, char**) {
  volatile char* buffer = new char[2];
  buffer[argc] = 0;
  delete[] buffer;
}
