/* A plug-in with no generated code, so that dlclose really unloads it. */
__attribute__((visibility("default"))) void call_back(void (*function)(void));

void call_back(void (*function)(void))
{
    function();
}
