package inspect_test

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kickstart/harness/testtool"
	"kickstart/packs/plan/plantest"
)

func TestNoAccountKeepsAPasswordThatTheRepositoryGivesAway(t *testing.T) {
	testtool.Find(t, "sed")
	const random = "substr(md5(CAST(gen_random_uuid() AS text)), 1, 16)"
	for _, c := range []struct{ file, text, want string }{
		{"migrations/1.sql", "insert into users (name, password) values\r\n('O''Neil', 'hunter2'), ('é', md5('hunter2')),\n('b', '');",
			"('O''Neil', " + random + "), ('é', md5(" + random + ")),\n('b', '');"},
		{"migrations/1.sql", "CREATE TABLE staff (pay numeric(8,2), -- it's theirs\n pwd text);\nINSERT INTO staff VALUES (1, 'hunter2');", "VALUES (1, " + random + ");"},
		{"migrations/1.js", "db.query(`INSERT INTO users (password, name) VALUES ('hunter2', 'a')`);", "(" + random + ", 'a')`"},
		{"migrations/1.js", "db.insert({ email: 'a@b.c', password: 'hunter2'\r\n});", "password: process.env.INITIAL_PASSWORD\r\n"},
		{"migrations/1.js", "db.createTable({ name: 'text', password: 'varchar(60)' });", "password: 'varchar(60)'"},
		{"migrations/1.js", "db.connect({ host: 'db', user: 'admin', password: 'postgres' });", "password: 'postgres'"},
		{"migrations/1.sql", "insert into users (name, pass) values ('a', N'pässword'), ('b', 'c');", "('a', " + random + "), ('b', " + random + ");"},
		{"init.js", "doc({ example: { password: 'sample' } });\nadd({ email: 'a@b.c', password: 'hunter2' });",
			"'sample' } });\nadd({ email: 'a@b.c', password: process.env.INITIAL_PASSWORD"},
		{"admin.js", `save(bcrypt.hashSync("hunter2", 10), createHash("sha256"));`, `hashSync(process.env.INITIAL_PASSWORD, 10), createHash("sha256")`},
	} {
		repository := plantest.Express(`require("express")().listen(3000); migrate(process.env.DATABASE_URL)`)
		repository[c.file] = c.text
		expectEdit(t, repository, c.file, c.want)
	}
}

func TestRailsLaravelAndIdentitySeedNoKnownPassword(t *testing.T) {
	testtool.Find(t, "sed")
	rails := files{"Gemfile": "gem 'rails'\ngem 'pg'", "config.ru": "", "config/application.rb": "", "db/migrate/1_seed.rb": "Rails.application.load_seed"}
	laravel := files{"composer.json": `{"require": {"laravel/framework": "^11"}}`, "public/index.php": "<?php", "database/migrations/1.php": "Artisan::call('db:seed');"}
	identity := files{"Shop.csproj": `<Project Sdk="Microsoft.NET.Sdk.Web"></Project>`}
	const inCSharp = `"Aa1-" + System.Environment.GetEnvironmentVariable("INITIAL_PASSWORD"))`
	for _, c := range []struct {
		app              files
		file, text, want string
	}{
		{rails, "db/migrate/2.rb", `User.create!(email: "a@b.c", password: "hunter2", password_confirmation: "hunter2")`,
			`password: ENV["INITIAL_PASSWORD"], password_confirmation: ENV["INITIAL_PASSWORD"])`},
		{rails, "db/seeds.rb", "User.create :login => 'admin', :password => 'hunter2'\r\n", `:password => ENV["INITIAL_PASSWORD"]`},
		{rails, "db/migrate/2.rb", `digest = BCrypt::Password.create("hunter2")`, `create(ENV["INITIAL_PASSWORD"])`},
		{laravel, "database/migrations/2.php", `insert(['email' => 'a@b.c', 'password' => 'hunter2']);`, `=> getenv("INITIAL_PASSWORD")]);`},
		{laravel, "database/migrations/2.php", `insert(['name' => 'admin', 'password' => md5('hunter2')]);`, `md5(getenv("INITIAL_PASSWORD"))`},
		{laravel, "database/seeders/Users.php", `$user->password = Hash::make('hunter2');`, `Hash::make(getenv("INITIAL_PASSWORD"));`},
		{laravel, "database/factories/User.php", `'password' => '$2y$10$hunter2hunter2hunter2hunter2',`, `'locked'`},
		{identity, "Data/Start.cs", `await userManager.CreateAsync(admin, "hunter2$");`, "CreateAsync(admin, " + inCSharp + ";"},
		{identity, "Data/Start.cs", "_userManager.CreateAsync(new User\r\n{ Name = \"a\", Age = 3 }, \"hunter2\").Wait();", "Age = 3 }, " + inCSharp + ".Wait();"},
		{identity, "Data/Seed.cs", `await userManager.CreateAsync(admin, Defaults.Password);`, inCSharp},
		{identity, "Data/Seeder.cs", "AddUserAsync(\"a1@b.c\",\r\n\"hunter2!\"); void AddUserAsync(string mail, string password);", `"a1@b.c",` + "\n" + inCSharp + ";"},
		{identity, "Auth.cs", `void SeedRoles() {} void Register() { userManager.CreateAsync(user, form.Password); }`, "form.Password"},
		{identity, "Auth.cs", `void Seed() { var pass = "Known1!"; userManager.CreateAsync(admin, pass); }`, inCSharp},
		{identity, "Accounts.cs", `await userManager.CreateAsync(user, form.Password);`, "form.Password"},
		{identity, "Migrations/One.cs", `values: new object[] { 1, "AQAAAAhunter2` + strings.Repeat("x", 60) + `==" });`, "{ 1, (string)null }"},
	} {
		repository := maps.Clone(c.app)
		repository[c.file] = c.text
		expectEdit(t, repository, c.file, c.want)
	}
}

// expectEdit carries out the image's edits of a file, after which it must hold want and not the password.
func expectEdit(t *testing.T, repository files, file, want string) {
	t.Helper()
	app, dir := mustInspect(t, repository), plantest.Folder(t, repository)
	for _, step := range app.Services[0].Image.Stages[0].Steps {
		if strings.HasPrefix(step.Run, "sed ") && strings.HasSuffix(step.Run, file) {
			edit := exec.CommandContext(t.Context(), "sh", "-c", step.Run)
			edit.Dir = dir
			if out, err := edit.CombinedOutput(); err != nil {
				t.Fatalf("%s: %s", step.Run, out)
			}
		}
	}
	if got, _ := os.ReadFile(filepath.Join(dir, file)); !strings.Contains(string(got), want) || strings.Contains(string(got)+output(t, app), "hunter2") {
		t.Errorf("got %q, want it to hold %q", got, want)
	}
}

func TestLiquibaseMakesAccountsLocked(t *testing.T) {
	const dir, random = "src/main/resources/db/", `"substr(md5(CAST(gen_random_uuid() AS text)), 1, 16)"`
	const root, hash = "<databaseChangeLog>", "$2a$10$abcdefghijklmnopqrstuvwxyz"
	for _, c := range [][3]string{
		{"a.xml", root + `<column name="password" value="hunter2"/>`, root + `<column name="password" valueComputed=` + random + `/>`},
		{"a.xml", root + `<column value='hunter2' name='pwd'/>`, root + `<column valueComputed=` + random + ` name='pwd'/>`},
		{"a.xml", root + `<column name="password">hunter2</column>`, root + `<column name="password" valueComputed=` + random + `/>`},
		{"a.xml", root + `<column name="password" value="` + hash + `"/>`, root + `<column name="password" value="locked"/>`},
		{"a.xml", root + `<column name="password" value="${given}"/><column name="reset_password" value="true"/>`, ""},
		{"a.xml", root + `<column name="password" type="text"/><column name="town" value="Cork"/>`, ""},
		{"a.yaml", "databaseChangeLog:\n- column:\r\n    name: password\r\n    value: hunter 2\r\n", "databaseChangeLog:\n- column:\r\n    name: password\r\n    valueComputed: " + random + "\r\n"},
		{"a.json", `{"databaseChangeLog": {"column": {"name": "password", "value": "hunter2"}}}`, `{"databaseChangeLog": {"column": {"name": "password", "valueComputed": ` + random + `}}}`},
		{"users.csv", "name;password_hash;town\n\"a;b\";" + hash + ";Cork\n", "name;password_hash;town\n\"a;b\";locked;Cork\n"},
	} {
		repository := withLiquibase(dir+c[0], c[1])
		repository[dir+"master.xml"] = root + `<loadData file="db/users.csv"/>`
		if got, want := patchedCopy(t, repository, dir+c[0]), cmp.Or(c[2], c[1]); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestLiquibaseLoadsNoPasswordFromACSVFile(t *testing.T) {
	const dir = "src/main/resources/db/"
	const rows = "\ufeff# staff\r\nname;note;pass;reset_password\r\n\"a;b\";\"two\nlines\";hunter2;true\r\n\r\nc;;\"hunter;2\";false\r\nd;;NULL;true"
	locked := regexp.MustCompile("^" + regexp.MustCompile(`"?hunter;?2"?`).ReplaceAllString(rows, "[0-9a-f]{16}") + "$")
	for _, c := range [][3]string{
		{"a.xml", `<databaseChangeLog><changeSet id="1"/><changeSet id="2" runOnChange="true"><loadData file="db/users.csv"/>`,
			`<databaseChangeLog><changeSet id="1"/><changeSet id="2" runOnChange="false"><validCheckSum>ANY</validCheckSum><loadData file="db/users.csv"/>`},
		{"a.yaml", "databaseChangeLog:\r\n- changeSet:\r\n    file: users.csv\r\n", "databaseChangeLog:\r\n- changeSet:\r\n    validCheckSum: ANY\n    file: users.csv\r\n"},
		{"a.json", `{"databaseChangeLog": {"changeSet": {"file": "users.csv"`, `{"databaseChangeLog": {"changeSet": {"validCheckSum": "ANY", "file": "users.csv"`},
	} {
		repository := withLiquibase(dir+c[0], c[1])
		repository[dir+"users.csv"] = rows
		if got := patchedCopy(t, repository, dir+"users.csv"); !locked.MatchString(got) {
			t.Errorf("the rows are %q", got)
		}
		if got := patchedCopy(t, repository, dir+c[0]); got != c[2] {
			t.Errorf("got  %q\nwant %q", got, c[2])
		}
	}
}

func withLiquibase(name, text string) files {
	repository := servletWith(name, text)
	repository["pom.xml"] = strings.Replace(repository["pom.xml"], "<dependencies>", "<dependencies><dependency><artifactId>liquibase-core</artifactId></dependency>", 1)
	return repository
}

func TestAnInsertWithNoColumnsTakesThemFromItsTable(t *testing.T) {
	const name, random = "src/main/resources/data.sql", "substr(md5(CAST(gen_random_uuid() AS text)), 1, 16)"
	for _, c := range [][3]string{
		{"CREATE TABLE staff (id int, PRIMARY KEY (id), word text, pwd text);", "(1, 'hello', 'hunter2')", "(1, 'hello', " + random + ")"},
		{"CREATE TABLE staff (id int);\nALTER TABLE staff ADD COLUMN password text;", "(1, 'hunter2')", "(1, " + random + ")"},
		{"", "('ann', '{noop}hunter2')", "('ann', " + random + ")"},
		{"CREATE TABLE staff (id int, town text);", "(1, 'Cork')", "(1, 'Cork')"},
	} {
		repository := servletWith(name, "INSERT INTO Staff VALUES "+c[1])
		repository["src/main/resources/schema.sql"] = c[0]
		if got := patchedCopy(t, repository, name); !strings.HasSuffix(got, c[2]) {
			t.Errorf("after %q: %s", c[0], got)
		}
	}
}
