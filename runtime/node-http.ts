/**
 * Node.js's `http` module. An `import` of it reads every export, and the getter of `WebSocket` loads a second HTTP
 * client, HTTP/2 and web streams. They take about 3 MiB, and the manager uses none of them.
 */
export const http = process.getBuiltinModule('node:http');
