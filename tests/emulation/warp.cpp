// SPDX-License-Identifier: BSD-3-Clause

// swapcontext makes a system call, so it only starts each fiber; later switches are long jumps.
#undef _FORTIFY_SOURCE // it refuses a jump between stacks

#include "emulation/warp.hpp"

#include <ucontext.h>

#include <array>
#include <csetjmp>
#include <memory>

namespace tercet::detail::emulation {
namespace {

constexpr int width = TERCET_EMULATED_WARP;
constexpr std::size_t stack_bytes = std::size_t{1} << 18U;

struct Fibers {
  std::array<std::jmp_buf, width> resume;
  std::array<bool, width> running;
  std::array<std::array<std::uint64_t, width>, 2> words;         // of this meeting and the last
  std::array<std::array<char, stack_bytes + 320>, width> stacks; // apart in the cache
  std::jmp_buf scheduler;
  const std::function<void()>* thread;
  unsigned meetings;
  int current;
  bool reversed;
};

thread_local std::unique_ptr<Fibers> fibers;

[[gnu::noinline]] void switch_fiber(std::jmp_buf from, std::jmp_buf to) {
  if (_setjmp(from) == 0) {
    _longjmp(to, 1);
  }
}

void live() {
  for (Fibers& all = *fibers;; all.running[all.current] = false) {
    switch_fiber(all.resume[all.current], all.scheduler);
    (*all.thread)();
  }
}

[[gnu::noinline]] void start_fiber(Fibers& all) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {all.stacks[all.current].data(), 0, stack_bytes};
  makecontext(&context, live, 0);
  if (_setjmp(all.scheduler) == 0) {
    setcontext(&context);
  }
}

} // namespace

void run_warp(void* scratch, std::size_t bytes, const std::function<void()>& thread) {
  if (!fibers) {
    fibers = std::make_unique<Fibers>();
    for (; fibers->current < width; ++fibers->current) {
      start_fiber(*fibers);
    }
  }
  Fibers& all = *fibers;
  std::memset(scratch, 0xff, bytes);
  all.thread = &thread;
  all.running.fill(true);
  all.reversed = !all.reversed;
  for (bool any = true; any; ++all.meetings) {
    any = false;
    all.words[all.meetings % 2].fill(0);
    for (int k = 0; k < width; ++k) {
      all.current = all.reversed ? width - 1 - k : k;
      if (all.running[all.current]) {
        switch_fiber(all.scheduler, all.resume[all.current]);
        any |= all.running[all.current];
      }
    }
  }
}

int lane() {
  return fibers->current;
}

const std::uint64_t* meet(std::uint64_t word) {
  Fibers& all = *fibers;
  auto& words = all.words[all.meetings % 2];
  words[all.current] = word;
  switch_fiber(all.resume[all.current], all.scheduler);
  return words.data();
}

std::uint64_t ballot(bool vote) {
  const std::uint64_t* words = meet(vote ? std::uint64_t{1} << lane() : 0);
  std::uint64_t votes = 0;
  for (int k = 0; k < width; ++k) {
    votes |= words[k];
  }
  return votes;
}

} // namespace tercet::detail::emulation
