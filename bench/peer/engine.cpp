// Measures one tree on BehaviorTree.CPP, in the way that ../engine.go does on ours.
// Prints calls, halts, nanoseconds per tick, nanoseconds per load, and bytes of heap.
#include <behaviortree_cpp/bt_factory.h>
#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <sstream>

using BT::NodeStatus;

static long calls, halts;

struct Busy : BT::StatefulActionNode {
  using StatefulActionNode::StatefulActionNode;
  static BT::PortsList providedPorts() { return {}; }
  NodeStatus onStart() override { return onRunning(); }
  NodeStatus onRunning() override { return ++calls, NodeStatus::RUNNING; }
  void onHalted() override { ++halts; }
};

template <class Base, NodeStatus answer>
struct Fixed : Base {
  using Base::Base;
  static BT::PortsList providedPorts() { return {}; }
  NodeStatus tick() override { return ++calls, answer; }
};

template <class T>
struct Copy : BT::SyncActionNode {
  using SyncActionNode::SyncActionNode;
  static BT::PortsList providedPorts() { return {BT::InputPort<T>("in"), BT::OutputPort<T>("out")}; }
  NodeStatus tick() override {
    ++calls;
    setOutput("out", getInput<T>("in").value());
    return NodeStatus::SUCCESS;
  }
};

static void registerStubs(BT::BehaviorTreeFactory& factory) {
  factory.registerNodeType<Busy>("Busy");
  factory.registerNodeType<Fixed<BT::SyncActionNode, NodeStatus::SUCCESS>>("Done");
  factory.registerNodeType<Fixed<BT::ConditionNode, NodeStatus::SUCCESS>>("Yes");
  factory.registerNodeType<Fixed<BT::ConditionNode, NodeStatus::FAILURE>>("No");
  factory.registerNodeType<Copy<int32_t>>("CopyInt");
  factory.registerNodeType<Copy<double>>("CopyReal");
  factory.registerNodeType<Copy<std::string>>("CopyString");
}

static double cpuNanoseconds() {
  timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

static size_t liveHeap() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

// timed(n) does the work n times and returns the nanoseconds that count.
template <class Timed>
static double bestMean(Timed timed) {
  constexpr double batch = 0.1e9;
  constexpr int batches = 5;
  long n = 1;
  while (timed(n) < batch / 2) n *= 2;
  double best = timed(n);
  for (int i = 1; i < batches; i++) best = std::min(best, timed(n));
  return best / n;
}

int main(int argc, char** argv) {
  if (argc != 2) return std::fputs("usage: engine TREE.xml\n", stderr), 2;
  std::ostringstream text;
  text << std::ifstream(argv[1]).rdbuf();
  const std::string xml = text.str();

  BT::BehaviorTreeFactory factory;
  registerStubs(factory);
  const size_t before = liveHeap();
  BT::Tree tree = factory.createTreeFromText(xml);
  const size_t heap = liveHeap() - before;

  auto tick = [&](long n) {
    const double start = cpuNanoseconds();
    for (long i = 0; i < n; i++) {
      if (tree.tickExactlyOnce() != NodeStatus::RUNNING) throw BT::RuntimeError("the tree must keep running");
    }
    return cpuNanoseconds() - start;
  };
  tick(1000);
  std::printf("%ld %ld ", calls, halts);
  std::printf("%f ", bestMean(tick));

  // Each load has a fresh factory, which keeps the documents that it has read. Neither that nor freeing is timed.
  auto load = [&](long n) {
    double spent = 0;
    for (long i = 0; i < n; i++) {
      BT::BehaviorTreeFactory fresh;
      registerStubs(fresh);
      const double start = cpuNanoseconds();
      const BT::Tree loaded = fresh.createTreeFromText(xml);
      spent += cpuNanoseconds() - start;
    }
    return spent;
  };
  std::printf("%f %zu\n", bestMean(load), heap);
}
