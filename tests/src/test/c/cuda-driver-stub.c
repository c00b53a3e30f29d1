/* A libcuda.so.1 with STUB_GPUS devices, enough to get as far as asking MPI or UCX about their memory. */
int cuInit(unsigned flags) { return STUB_GPUS > 0 ? 0 : 100; }
int cuDeviceGetCount(int *count) { return *count = STUB_GPUS, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, ordinal < STUB_GPUS ? 0 : 101; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return *context = (void *)1, 0; }
int cuCtxSetCurrent(void *context) { return context == (void *)1 ? 0 : 201; }
int cuGetErrorString(int error, const char **text) { return *text = "no CUDA-capable device is detected", 0; }
