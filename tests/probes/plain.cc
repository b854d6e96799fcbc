// A program without hooks. Its argument chooses what it does.

#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <initializer_list>

#define KEEP __attribute__((noipa))
#define WORK() __asm__ volatile("" ::: "memory")

namespace game {

KEEP void Leaf() { WORK(); }
KEEP void Update() {
  Leaf();
  WORK();
}
KEEP void Render() {
  Leaf();
  Leaf();  // A tail call, as is the last of `Frame`.
}
KEEP void Frame() {
  Update();
  Render();
}
KEEP void Recurse(int depth) {
  if (depth > 0) Recurse(depth - 1);
  WORK();
}

struct Guard {
  KEEP ~Guard() { WORK(); }
};
KEEP void Throw(int value) {
  if (value != 0) throw value;
}
KEEP void Pass(int value) {
  const Guard guard;
  Throw(value);
}
KEEP int Catch(int value) {
  try {
    Pass(value);
  } catch (int caught) {
    return caught;
  }
  return 0;
}

jmp_buf landing;
KEEP void Jump() { longjmp(landing, 1); }

__attribute__((cold)) KEEP void Rare() { WORK(); }
KEEP int Split(int value) {
  if (value != 0) {
    Rare();
    Leaf();
    return 7;
  }
  return 1;
}

KEEP void Early() { WORK(); }
__attribute__((constructor)) void Start() { Early(); }

}  // namespace game

#define FUNCTION(name, body)                                                                    \
  extern "C" long name(long, void (*)() = nullptr);                                             \
  __asm__(".pushsection .text\n.globl " #name "\n.type " #name ", @function\n" #name ":\n" body \
          "\n.size " #name ", .-" #name "\n.popsection")

FUNCTION(shape_loop, "1: dec %rdi; jnz 1b; ret");
FUNCTION(shape_locked, "lock orl $0, -8(%rsp); mov %rdi, %rax; ret");
// These two leave only if their first argument is not 0, and else call the second.
FUNCTION(shape_branch, "test %rdi, %rdi; jnz labs@plt; push %rax; call *%rsi; pop %rax; ret");
FUNCTION(shape_computed,
         "lea 1f(%rip), %rax; test %rdi, %rdi; cmovnz %rsi, %rax; jmp *%rax;"
         "1: push %rax; call *%rsi; pop %rax; ret");
// A probe on what looks like a second `ret` would change the result.
FUNCTION(with_data, "mov 1f(%rip), %eax; ret; 1: .byte 0xc3, 0x90, 0x90, 0x90");

inline __attribute__((always_inline)) void Inlined() { WORK(); }

// Tail calls into another file: one caller is known, and one is not.
KEEP void Present() { getppid(); }

extern "C" {
KEEP static void Picked() { WORK(); }
KEEP static void (*Pick())() { return Picked; }
void indirect() __attribute__((ifunc("Pick")));
}

namespace {

using namespace game;

// Puts a call lower on the stack than any before it.
KEEP void Deep(void (*function)()) {
  volatile char room[4096];
  room[0] = 0;
  function();
  room[0] = 1;
}

void* Worker(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "worker");
  Update();
  return nullptr;
}

void RunWorker() {
  pthread_t thread;
  pthread_create(&thread, nullptr, Worker, nullptr);
  pthread_join(thread, nullptr);
}

void Unwind() {
  printf("%d %d", Catch(0), Catch(5));
  try {
    Throw(6);
  } catch (int caught) {
    printf(" %d", caught);
  }
  Deep(Leaf);
  if (setjmp(landing) == 0) Jump();
  Deep(Leaf);
}

void Shapes() {
  printf("%lx %d %d %ld", with_data(0), Split(0), Split(1), shape_locked(9));
  shape_loop(5);
  for (const auto shape : {shape_branch, shape_computed}) {
    shape(0, Leaf);
    shape(1, Rare);
    Deep(Leaf);
  }
  indirect();
}

void (*LoadPlugin())() { return (void (*)())dlsym(dlopen("./plugin.so", RTLD_NOW), "plugin_step"); }

// Each letter of input is an order. A child that is forked takes over from its parent.
void Serve() {
  void (*plugin)() = nullptr;
  for (int done = 0, order = 0; order != EOF; order = getchar()) {
    if (order == 'u') Update();
    if (order == 't') RunWorker();
    if (order == 'f' && fork() != 0) _exit(wait(nullptr) > 0 ? 0 : 1);
    if (order == 'l') plugin = LoadPlugin();
    if (order == 'p') plugin();
    for (int i = 0; order == 'm' && i < 100000; ++i) Leaf();
    printf("ready %d\n", done++);
    fflush(stdout);
  }
}

}  // namespace

int main(int /*count*/, char** words) {
  const auto is = [&](const char* mode) { return strcmp(words[1], mode) == 0; };
  if (is("frames")) {
    for (int i = 0; i < 3; ++i) Frame();
    Recurse(2);
    RunWorker();
  }
  for (int i = 0; is("libc") && i < 4; ++i) printf("%d", getppid() > 0);
  if (is("away")) {
    Present();
    Deep(Leaf);
    Deep(Present);
 Inlined();
 Deep(Inlined);
  }
  if (is("unwind")) Unwind();
  if (is("shapes")) Shapes();
  if (is("serve")) Serve();
  if (is("plugin")) LoadPlugin()();
  if (is("fork") && fork() == 0) Update();
}
