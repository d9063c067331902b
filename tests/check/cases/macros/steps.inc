NOTIFY(); /* 1 self-call */
