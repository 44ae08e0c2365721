package golang

import "kickstart/packs/plan"

// A driver is a package whose function is told where a backing service is.
type driver struct {
	// needs lists the services that it can reach.
	needs []plan.Need
	// path matches its import, and name is what it is then called.
	path, name string
	// opening matches a call, after the package's name, up to the address.
	opening string
	// options is the type that it takes in place of text, which its ParseURL makes.
	options string
}

// plainArgument matches an argument that comes before an address. Its text enters a script, so it holds few signs.
const (
	plainSign     = `[\w.:/"\x60*&\[\] +%-]`
	plainArgument = `\s*(?:` + plainSign + `|\((?:` + plainSign + `|,|\(\))*\))+,\s*`
)

// fixedRedisClients take their address in ways that no driver here describes.
const fixedRedisClients = `github.com/gin-contrib/sessions/redis github.com/gomodule/redigo* github.com/garyburd/redigo* github.com/hibiken/asynq`

// dsnField matches the settings of a GORM driver as far as their address.
const dsnField = `Config\{[^{}]*?\bDSN: *`

func drivers() []driver {
	postgres, mysql, either := []plan.Need{plan.Postgres}, []plan.Need{plan.MySQL}, []plan.Need{plan.Postgres, plan.MySQL}
	return []driver{
		{either, `^database/sql$`, "sql", `Open\(` + plainArgument, ""},
		{either, `/sqlx$`, "sqlx", `(?:Must)?(?:Open\(|Connect\(|ConnectContext\(` + plainArgument + `)` + plainArgument, ""},
		{either, `^github\.com/[^/]+/gorm$`, "gorm", `Open\(` + plainArgument, ""},
		{either, `/xorm$`, "xorm", `NewEngine\(` + plainArgument, ""},
		{either, `/ent$`, "ent", `Open\(` + plainArgument, ""},
		{either, `^entgo\.io/ent/dialect/sql$`, "sql", `Open\(` + plainArgument, ""},
		{either, `/otelsql$`, "otelsql", `Open\(` + plainArgument, ""},
		{either, `dbx$`, "dbx", `(?:Must)?Open\(` + plainArgument, ""},
		{either, `/pressly/goose`, "goose", `OpenDBWithDriver\(` + plainArgument, ""},
		{either, `beego.*/orm$`, "orm", `RegisterDataBase\(` + plainArgument + plainArgument, ""},
		{postgres, `^gorm\.io/driver/postgres$`, "postgres", `Open\(|` + dsnField, ""},
		{mysql, `^gorm\.io/driver/mysql$`, "mysql", `Open\(|` + dsnField, ""},
		{postgres, `/pgx(?:/v\d)?$`, "pgx", `Connect\(` + plainArgument + `|ParseConfig\(`, ""},
		{postgres, `/pgxpool$`, "pgxpool", `(?:Connect|New)\(` + plainArgument + `|ParseConfig\(`, ""},
		{postgres, `/lib/pq$`, "pq", `NewConnector\(`, ""},
		{mysql, `/go-zero/core/stores/sqlx$`, "sqlx", `NewMysql\(`, ""},
		{postgres, `/pgdriver$`, "pgdriver", `WithDSN\(`, ""},
		{postgres, `/golang-migrate/migrate(?:/v4)?$`, "migrate", `New\(` + plainArgument + `|NewWithSourceInstance\(` + plainArgument + plainArgument, ""},
		{postgres, `/go-pg/pg(?:/v\d+)?$`, "pg", `Connect\(`, "Options"},
		{[]plan.Need{plan.MongoDB}, `/mongo/options$`, "", `ApplyURI\(`, ""},
		{[]plan.Need{plan.Redis}, `^github\.com/(?:go-redis|redis)/(?:go-)?redis(?:/v\d+)?$`, "redis", `NewClient\(`, "Options"},
	}
}
