const char* compiler(void);

int main(void) { return compiler()[0] == 0; }
