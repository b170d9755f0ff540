// An OpenID provider on loopback, which signs in whoever the cookie `who` names. It prints its address, and reads the
// accounts from accounts.json and the client's address from back-to.txt each time that it needs them.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";

const { default: Provider } = await import(createRequire(`${process.env.NODE_PATH}/`).resolve("oidc-provider"));
const server = createServer();
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const issuer = `http://127.0.0.1:${server.address().port}`;

let provider;
const create = () =>
  new Provider(issuer, {
    clients: [{ client_id: "course", client_secret: "the client's secret", redirect_uris: [readFileSync("back-to.txt", "utf8")] }],
    claims: { email: ["email", "email_verified"], profile: ["name", "number"] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...JSON.parse(readFileSync("accounts.json", "utf8"))[sub] }) }),
  });

server.on("request", async (request, response) => {
  provider ??= create();
  if (!request.url.startsWith("/interaction/")) return provider.callback()(request, response);
  const accountId = /who=(\w+)/.exec(request.headers.cookie)[1];
  const grant = new provider.Grant({ accountId, clientId: "course" });
  grant.addOIDCScope("openid email profile");
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
});
console.log(issuer);
