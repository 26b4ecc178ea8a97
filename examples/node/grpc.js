// node grpc.js HOST:PORT SOURCE TARGET TEXT...

import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const [address, sourceLanguage, targetLanguage, ...texts] = process.argv.slice(2);
const includeDirs = [fileURLToPath(new URL("../../protos", import.meta.url))];
const contract = protoLoader.loadSync("tilmach/v1/translator.proto", { includeDirs, defaults: true });
const { Translator } = grpc.loadPackageDefinition(contract).tilmach.v1;

const client = new Translator(address, grpc.credentials.createInsecure(), {
  "grpc.enable_http_proxy": 0,
});
const metadata = new grpc.Metadata();
if (process.env.TILMACH_API_KEY) metadata.set("authorization", `Bearer ${process.env.TILMACH_API_KEY}`);
const request = { model: { sourceLanguage, targetLanguage }, texts };

client.translate(request, metadata, { deadline: Date.now() + 60_000 }, (error, reply) => {
  client.close();
  for (const { text, status } of error ? [{ status: error }] : reply.translations) {
    if (status?.code) {
      console.error(status.message);
      process.exitCode = 1;
    } else {
      console.log(text);
    }
  }
});
