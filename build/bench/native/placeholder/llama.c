// kelindar/search panics on import unless a library has these symbols. Its Index calls none of them.
void load_library(void) {}
void load_model(void) {}
void load_context(void) {}
void free_model(void) {}
void free_context(void) {}
void embed_size(void) {}
void embed_text(void) {}
