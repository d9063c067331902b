int count_words(const char *path);
void send_mail(const char *to);

int by_hand(void)
{
    send_mail("a");
    return count_words("a"); /* 12 no-proxy */
}
