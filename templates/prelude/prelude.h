#include "prelude/opencl.h"
