package inspect_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"kickstart/harness/testtool"
	"kickstart/packs/plan/plantest"
)

func expressWith(driver, code string, more files) files {
	repository := files{
		"package.json": `{"scripts": {"start": "node server.js"}, "dependencies": {"express": "4", "` + driver + `": "8"}}`,
		"server.js":    "open(process.env.DATABASE_URL);\n" + code + "\nrequire('express')().listen(3000);",
	}
	maps.Copy(repository, more)
	return repository
}

// goWith is a server that imports a package, if one is given, and runs some statements first.
func goWith(imported, statements string, more files) files {
	repository := files{
		"go.mod": "module shop\n\ngo 1.24\n",
		"main.go": "package main\n\nimport (\n\t\"net/http\"\n\t\"" + imported + "\"\n)\n\nfunc main() {\n" + statements +
			"\n\thttp.ListenAndServe(\":8080\", nil)\n}\n",
	}
	maps.Copy(repository, more)
	return repository
}

const gormDriver = "gorm.io/driver/postgres"

func servletWith(name, text string) files {
	return files{"pom.xml": "<project><packaging>war</packaging><dependencies><dependency><artifactId>postgresql</artifactId></dependency>" +
		"<dependency><artifactId>flyway-core</artifactId></dependency></dependencies></project>", name: text}
}

func TestWhatOnlyLooksLikeAPasswordOrAnOwnerIsLeftAlone(t *testing.T) {
	const migration = "migrations/1_a.sql"
	for _, c := range [][2]string{
		{migration, "insert into trips (compass, pass) values ('north', 'Brenner');"},
		{migration, "insert into users (name, must_change_password) values ('a', 'false');"},
		{migration, "insert into users (name, password) values (given, crypt(typed, gen_salt('bf')));"},
		{migration, "insert into users (name, password) values ('a', current_setting('shop.password'));"},
		{"migrations/1.js", "db.createTable({ role: 'admin', password: 'string' });"},
		{"stream.js", `require("crypto"); send(encoder.encode("[DONE]"), new TextEncoder().encode("salt"));`},
		{"definitions.js", `exports.login = { email: "a@b.c", password: "sample" };`},
		{"init.js", `describe({ example: { email: "a@b.c", password: "sample" } });`},
		{"src/main/java/Login.java", `send(URLEncoder.encode("Wrong password", "UTF-8"));`},
		{"src/main/resources/db/V2__a.sql", "ALTER TABLE pets RENAME COLUMN owner TO keeper;\nALTER TABLE cars RENAME owner TO driver;"},
	} {
		repository := expressWith("pg", "", files{c[0]: c[1]})
		if strings.HasPrefix(c[0], "src/main") {
			repository = servletWith(c[0], c[1])
		}
		if got := patchedCopy(t, repository, c[0]); got != c[1] {
			t.Errorf("got  %s\nwant %s", got, c[1])
		}
	}
}

func TestTheImagesCopyKeepsItsDataAndLosesItsPasswords(t *testing.T) {
	const java, xml, sql = "src/main/java/Store.java", "src/main/resources/META-INF/persistence.xml", "src/main/resources/db/V1__a.sql"
	for _, c := range [][3]string{
		{java, `put("hibernate.hbm2ddl.auto", "create-drop");`, `put("hibernate.hbm2ddl.auto", "update");`},
		{java, `put(Environment.HBM2DDL_AUTO, "create");`, `put(Environment.HBM2DDL_AUTO, "update");`},
		{java, `flyway.clean(); SchemaUtils.drop(Users);`, `flyway.info(); SchemaUtils.create(Users);`},
		{java, `PasswordEncoder encoder; user.setPassword(encoder.encode("hunter2"));`, `encoder.encode(System.getenv("INITIAL_PASSWORD"))`},
		{xml, `<prop key="hibernate.hbm2ddl.auto">create</prop>`, `>update</prop>`},
		{xml, `<property name="jakarta.persistence.schema-generation.database.action" value="drop-and-create"/>`, `value="create"`},
		{xml, `<property name="eclipselink.ddl-generation" value="drop-and-create-tables"/>`, `value="create-tables"`},
		{sql, "SELECT 1;\nALTER FUNCTION public.f(a int) OWNER TO me;\nALTER TABLE ONLY \"a b\" OWNER TO me;\nSELECT 2;", "SELECT 1;\n\n\nSELECT 2;"},
	} {
		if got := patchedCopy(t, servletWith(c[0], c[1]), c[0]); !strings.Contains(got, c[2]) {
			t.Errorf("got %q, want it to hold %q", got, c[2])
		}
	}
}

func TestSamplesAreLeftOutOfAGoProgramThatStillServes(t *testing.T) {
	const route = "\thandle(func() {\n\t\tdb.Create(&book)\n\t})\n\tswitch {\n\tcase asked:\n\t\tdb.Create(&book)\n\t}"
	got := patchedCopy(t, goWith(gormDriver, "\tdb.Migrator().DropTable(&Book{})\n\tdb.Create(&first) // one\n\tdb.Create(&Book{\n\t\tID: 2,\n\t})\n\n"+route, nil), "main.go")
	if _, err := parser.ParseFile(token.NewFileSet(), "", got, 0); err != nil || strings.Count(got, "if false {") != 2 || !strings.Contains(got, "};"+route) {
		t.Errorf("%v in\n%s", err, got)
	}
}

func TestARustSeedTakesItsPasswordsFromTheSecret(t *testing.T) {
	const secret = `(&*Box::leak(std::env::var("INITIAL_PASSWORD").unwrap().into_boxed_str()))`
	for seed, want := range map[string]string{
		`hash_password(b"hunter2", &salt);`:                         `hash_password(SECRET.as_bytes(), &salt);`,
		`hash_password(&"hunter2".to_string());`:                    `hash_password(&SECRET.to_string());`,
		`bcrypt::hash(ADMIN_PASSWORD, 12);`:                         `bcrypt::hash(SECRET, 12);`,
		`User { password: Set("hunter2".to_owned()) }`:              `User { password: Set(SECRET.to_owned()) }`,
		`User { password: form.get("password") }`:                   `User { password: form.get("password") }`,
		`let first_password = "hunter2";`:                           `let first_password = SECRET;`,
		`var("SEED_PASSWORD").unwrap_or_else(|_| "hunter2".into())`: `var("SEED_PASSWORD").unwrap_or_else(|_| SECRET.into())`,
	} {
		repository := files{"Cargo.toml": "[package]\nname = \"shop\"", "src/main.rs": "fn main() {}", "src/seed.rs": seed}
		if got := patchedCopy(t, repository, "src/seed.rs"); got != strings.Replace(want, "SECRET", secret, 1) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAGoImageHoldsNoCredentialsWhateverIsIgnored(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the images have GNU find")
	}
	wanted := []string{"certs/ca.pem", "go.mod", "migrations/003_backup.sql", "pages/secrets/list.html", "uploads/.gitkeep"}
	repository := goWith("os", "\tos.ReadFile(\"certs/ca.pem\")\n\tfind(\"secret\")", nil)
	for _, name := range append(strings.Fields(`.dockerignore certs/server.key certs/server.pem config/.env.production secrets/db_password.txt secrets/token
		deploy/secret.yaml deploy/helm/values.yaml tf/terraform.tfstate.backup ops/.ssh/config web/.npmrc shop_dump.sql`), wanted...) {
		if name != "go.mod" {
			repository[name] = ".env"
		}
	}
	dir, out := plantest.Folder(t, repository), t.TempDir()
	for _, step := range mustInspect(t, repository).Services[0].Image.Stages[0].Steps {
		if strings.Contains(step.Run, "cp --parents") {
			gather := exec.CommandContext(t.Context(), testtool.Find(t, "sh"), "-c", strings.ReplaceAll(step.Run, "/out", out))
			gather.Dir = dir
			if said, err := gather.CombinedOutput(); err != nil {
				t.Fatalf("%s: %s", step.Run, said)
			}
		}
	}
	var got []string
	err := fs.WalkDir(os.DirFS(out), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got = append(got, name)
		}
		return err
	})
	if err != nil || !slices.Equal(got, wanted) {
		t.Errorf("got %v, %v; want %v", got, err, wanted)
	}
}

func TestDefaultsDoNoHarm(t *testing.T) {
	const logs = "\tos.OpenFile(settings.LogFile, os.O_CREATE, 0o600)\n"
	_, seeding := load(t, "spring-seeding-runner")
	for name, text := range seeding {
		seeding[name] = strings.NewReplacer("create-drop", "update", "=create", "=update", "shelves.save(", "repository.deleteAll(); shelves.save(").Replace(text)
	}
	for name, c := range map[string]struct {
		repository files
		has, lacks string
	}{
		"a role is not granted to the first who signs up": {expressWith("mysql2", "", files{"schema.sql": "CREATE TABLE roles (id int, name text);\n" +
			"CREATE TABLE user_roles (who int, what int);\nCREATE TABLE authorities (username text, authority text);\n" +
			"INSERT INTO roles VALUES (1, 'boss');\nINSERT INTO user_roles VALUES (1, 77);\nINSERT INTO authorities VALUES ('a', 77);"}), "(1, 'boss')", ", 77)"},
		"an example does not turn sign-in off": {expressWith("pg", "if (process.env.AUTH_MODE === a) {}",
			files{".env.example": "AUTH_MODE=mock"}), "AUTH_MODE", `"mock"`},
		"an example does not drop tables": {expressWith("pg", "sync(process.env.DB_SYNC_MODE);",
			files{".env.example": "DB_SYNC_MODE=force"}), "DB_SYNC_MODE", `"force"`},
		"a prefix hides no safety switch": {goWith("os", "\tenvconfig.Process(prefix, &settings)",
			files{".env.example": "SHOP_AUTH_ENABLED=false\nSHOP_TITLE=Tea"}), `"Tea"`, `"false"`},
		"a key may be digits": {expressWith("pg", "sign(process.env.JWT_SECRET_ACCESS);",
			files{".env.example": "JWT_SECRET_ACCESS=123456"}), `"random":true`, "123456"},
		"an administrator's token is asked for": {expressWith("pg", "check(process.env.ADMIN_TOKEN || 'letmein');", nil), "before deploying: ADMIN_TOKEN", "letmein"},
		"logos are not logs":                    {expressWith("pg", "fs.mkdirSync('logos');", nil), "Files written to /app/logos are kept", ""},
		"a branch for development stays shut": {goWith(gormDriver, "\tif env == \"dev\" {\n\t\tdb.AutoMigrate(&Book{})\n\t\tr.GET(\"/as\", impersonate)\n\t}", nil),
			"postgres", "true ||"},
		"a program's only store is a disk":   {goWith("os", "\topen(os.Getenv(\"DATA_DIR\"))", nil), `"data":"/data"`, "as long as their pod"},
		"a log does not put data on scratch": {goWith("os", logs+"\tos.WriteFile(name, notes, 0o600)", nil), "stays read-only", "own copy of /app"},
		"a runner empties tables only once":  {seeding, "seeded_by_shop", ""},
		"SeaORM keeps its tables": {files{"Cargo.toml": "[package]\nname = \"shop\"\n[dependencies]\naxum = \"0.8\"",
			"src/main.rs": "fn main() { Migrator::fresh(&db).await; }"}, `Migrator::up(\2, None)`, ""},
	} {
		if got := output(t, mustInspect(t, c.repository)); !strings.Contains(got, c.has) || c.lacks != "" && strings.Contains(got, c.lacks) {
			t.Errorf("%s: want %s and not %s in\n%s", name, c.has, c.lacks, got)
		}
	}
}

func TestAFileThatTheBuildLacksIsNotEdited(t *testing.T) {
	const account = "insert into users (password) values ('hunter2');"
	for _, repository := range []files{
		expressWith("pg", "migrate()", files{".dockerignore": "tools/old", "tools/old/migration.sql": account}),
		servletWith("build/resources/main/db/migration/V1__a.sql", account),
	} {
		if got := output(t, mustInspect(t, repository)); strings.Contains(got, "sed -i") {
			t.Error(got)
		}
	}
}

func TestAQuoteThatMySQLEscapesDoesNotShiftTheColumns(t *testing.T) {
	const name, row = "migrations/1_a.sql", `insert into users (name, town, password) values ('O\'Neil', 'Cork', `
	got := patchedCopy(t, expressWith("mysql2", "", files{name: row + "'hunter2');"}), name)
	if want := row + "hex(random_bytes(8)));"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAnUnusedDatabaseJoinsTheRepositorysOwnIgnoreFile(t *testing.T) {
	_, repository := load(t, "unused-sqlite-files")
	if got := output(t, mustInspect(t, repository)); !strings.Contains(got, "\nold/shop.db\ntrial.sqlite3\n") {
		t.Error(got)
	}
}

func TestAGoProgramKeepsTheTablesThatItsOwnSQLDropsAtStart(t *testing.T) {
	_, repository := load(t, "go-drops-in-sql")
	want := strings.NewReplacer("DROP TABLE IF EXISTS teas, pots CASCADE", "SELECT 1", `"drop table " + name`, `"SELECT 1 -- " + name`,
		"CREATE TABLE teas", "CREATE TABLE IF NOT EXISTS teas", "CREATE INDEX", "CREATE INDEX IF NOT EXISTS",
		"\tdb.Exec(\"INSERT", "if false {\tdb.Exec(\"INSERT", "(1)\")\n", "(1)\")\n};").Replace(repository["main.go"])
	if got := patchedCopy(t, repository, "main.go"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAPasswordInMySQLsDoubleQuotesIsLocked(t *testing.T) {
	const name, row = "migrations/1_a.sql", `insert into users (name, town, password) values ("O'Neil", 'Cork', `
	got := patchedCopy(t, expressWith("mysql2", "", files{name: row + `"hunter2"), ("b", "c", md5("it's"));`}), name)
	if want := row + `hex(random_bytes(8))), ("b", "c", md5(hex(random_bytes(8))));`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
