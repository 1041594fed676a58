// Connects the official client to Writ, and relays between it and the Go test: a request on each
// line of stdin, its answer on a line of stdout. The argument is a URL, or a command to start.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [target, ...args] = process.argv.slice(2);
const transport = target.startsWith("http://")
  ? new StreamableHTTPClientTransport(new URL(target), {
      requestInit: { headers: { Authorization: `Bearer ${process.env.CODER_TOKEN}` } },
    })
  : new StdioClientTransport({ command: target, args, env: { ...process.env, WRIT_TOKEN: process.env.CODER_TOKEN } });

const client = new Client({ name: "integration", version: "1" });
await client.connect(transport);
for await (const line of createInterface({ input: process.stdin })) {
  const { method, params } = JSON.parse(line);
  console.log(JSON.stringify(await client[method](params)));
}
await client.close();
