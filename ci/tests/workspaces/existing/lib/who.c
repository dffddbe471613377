const char* compiler(void) { return __VERSION__; }
