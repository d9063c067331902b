void flush_queue(void) {} /* 6 missing-impl */
