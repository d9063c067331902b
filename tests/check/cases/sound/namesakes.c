/* Part of another program, which has never heard of mail.h. */
static int count_words(const char *path)
{
    return *path;
}

long fib(int n)
{
    return n < 2 ? count_words("a") : fib(n - 1);
}

double fill(double level)
{
    return level;
}
