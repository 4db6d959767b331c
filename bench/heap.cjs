// Loaded into the executable: at each SIGUSR2 it collects the garbage, and prints how much of the heap is still in use.
if (process.argv[1].endsWith("bin.cjs")) {
  process.on("SIGUSR2", () => {
    globalThis.gc();
    console.error(`heap ${process.memoryUsage().heapUsed}`);
  });
}
