void vendor_step(int n)
{
    if (n)
        vendor_step(n - 1);
}
