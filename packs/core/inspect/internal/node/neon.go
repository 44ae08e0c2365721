package node

import (
	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/semver"
	"kickstart/packs/core/inspect/internal/wire"
	"kickstart/packs/plan"
)

// The drivers of Neon and Vercel send each query as an HTTP request, which no
// ordinary Postgres answers. Bundlers copy them into the app, so this module
// answers in the one place that all copies share.
const (
	neonModule = "aks-neon.cjs"
	answerNeon = `const { fetch: send } = globalThis, pools = {}, asText = { getTypeParser: () => (text) => text };
globalThis.fetch = async (input, init) => {
  const connectionString = new Headers(init?.headers ?? input?.headers).get("Neon-Connection-String");
  if (!connectionString) return send(input, init);
  const body = await new Request(input, init).json();
  const pool = (pools[connectionString] ??= new (require("pg").Pool)({ connectionString, allowExitOnIdle: true }).on("error", console.error));
  const client = await pool.connect();
  const ask = async ({ query, params }) => {
    const { command, rowCount, rows, fields } = await client.query({ text: query, values: params, rowMode: "array", types: asText });
    return { command, rowCount, rows, fields };
  };
  try {
    if (!body.queries) return Response.json(await ask(body));
    const results = [];
    await client.query("BEGIN");
    for (const query of body.queries) results.push(await ask(query));
    await client.query("COMMIT");
    return Response.json({ results });
  } catch (error) {
    if (body.queries) await client.query("ROLLBACK");
    return Response.json({ ...error, message: error.message }, { status: 400 });
  } finally {
    client.release();
  }
};`
)

// bridgeNeonDrivers lets an app that was written for Neon or Vercel Postgres use an ordinary one.
func (a *app) bridgeNeonDrivers() {
	driver := a.Code.Find("@neondatabase/serverless|@vercel/postgres|drizzle-orm/neon-http", `["'](@neondatabase/serverless|@vercel/postgres|drizzle-orm/neon-http)["']`)
	if !driver.OK() || a.Database() != plan.Postgres || a.pkg.OnBun || semver.Older(a.Version, "18") {
		return
	}
	if a.Uses("@vercel/postgres") { // it reads this by itself, and refuses an address that does not look like a pool's
		wire.Connect(a.Project, "POSTGRES_URL", plan.Postgres, plan.URL, "{url}&application_name=app-pooler.")
	}
	a.require("pg", "8")
	a.keepDev, a.output = true, ""
	a.preload(neonModule, "The app's driver sends queries over HTTP, as only Neon takes them. This module passes them to Postgres.", answerNeon)
	a.Assume("address", "%s uses %s, which speaks only to Neon. The image's %s carries its HTTP queries to Postgres, but not those of a Pool or of edge code; better, use pg.",
		scan.Place(driver), driver.Group(1), neonModule)
}
