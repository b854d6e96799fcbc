#pragma once

// A thread finds its slot by hashing its thread pointer. Thread-local storage would not do: the
// fast kind makes `dlopen` fail, and the other kinds allocate.

#define HOOKLINE_THREAD_CACHE_BITS 14
#define HOOKLINE_THREAD_HASH_FACTOR 0x61c88647
