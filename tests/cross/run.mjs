// Prints the report of the wasm build: node run.mjs FILE.wasm
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const start = instance.exports.report_text();
const memory = new Uint8Array(instance.exports.memory.buffer, start);
process.stdout.write(memory.subarray(0, memory.indexOf(0)));
