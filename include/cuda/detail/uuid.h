/* SPDX-License-Identifier: MIT */
/* The one structure that both APIs define. NVIDIA's headers guard it by the same name. */
#ifndef CU_UUID_HAS_BEEN_DEFINED
#define CU_UUID_HAS_BEEN_DEFINED

typedef struct CUuuid_st {
	char bytes[16];
} CUuuid;

#endif
