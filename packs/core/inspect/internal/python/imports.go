package python

import (
	"cmp"
	"path"
	"strings"

	"kickstart/packs/core/inspect/internal/scan"
	"kickstart/packs/core/inspect/internal/semver"
	"kickstart/packs/core/inspect/internal/str"
)

// knownModules lists well-known modules as module=package, or by one name where the two are alike.
// Further packages, after commas, supply the module too. A name is never guessed, since anyone may publish under it.
const knownModules = `django flask fastapi streamlit gradio aiohttp tornado sanic quart bottle falcon litestar
	uvicorn=uvicorn,fastapi/standard,fastapi/all waitress requests httpx=httpx,fastapi/standard,fastapi/all,openai aiofiles
	pydantic=pydantic,fastapi,sqlmodel pydantic_settings=pydantic-settings,fastapi/all sqlalchemy=sqlalchemy,flask-sqlalchemy,sqlmodel,alembic sqlalchemy_utils sqlmodel
	alembic=alembic,flask-migrate databases peewee tortoise=tortoise-orm psycopg2=psycopg2-binary,psycopg2,django-heroku asyncpg aiosqlite pymysql
	MySQLdb=mysqlclient,flask-mysqldb,pymysql mysql=mysql-connector-python,mysql-connector* redis=redis,django-redis,celery/redis,rq,channels-redis celery
	pymongo=pymongo,motor,beanie,mongoengine,flask-pymongo,djongo,odmantic motor=motor,beanie,odmantic beanie mongoengine=mongoengine,flask-mongoengine
	dotenv=python-dotenv,pydantic-settings,django-dotenv,pydantic/dotenv,uvicorn/standard,dotenv decouple=python-decouple environ=django-environ,environ-config environs
	yaml=pyyaml jwt=pyjwt,jwt,flask-jwt*,djangorestframework-*,fastapi-jwt-auth jose=python-jose passlib bcrypt=bcrypt,passlib/bcrypt,flask-bcrypt slugify=python-slugify,awesome-slugify,unicode-slugify
	email_validator=email-validator,pydantic/email,fastapi/standard,fastapi/all fastapi_mail fastapi_pagination slowapi loguru structlog sentry_sdk
	flask_sqlalchemy flask_migrate flask_cors flask_login flask_bcrypt flask_wtf flask_mail flask_restful flask_restx flask_smorest flask_jwt_extended
	flask_marshmallow flask_pymongo flask_mysqldb flask_socketio flask_session flask_caching flask_limiter flask_admin flask_moment flask_httpauth flask_ckeditor
	flask_bootstrap=flask-bootstrap,bootstrap-flask,flask-bootstrap* flasgger wtforms=wtforms,flask-wtf marshmallow=marshmallow,flask-marshmallow,flask-smorest,environs
	rest_framework=djangorestframework rest_framework_simplejwt=djangorestframework-simplejwt corsheaders=django-cors-headers,django-cors-middleware crispy_forms=django-crispy-forms,crispy-*
	crispy_bootstrap4 crispy_bootstrap5 django_filters=django-filter widget_tweaks=django-widget-tweaks django_extensions debug_toolbar=django-debug-toolbar
	allauth=django-allauth taggit=django-taggit ckeditor=django-ckeditor storages=django-storages import_export=django-import-export django_countries
	django_htmx django_browser_reload drf_yasg drf_spectacular djoser channels daphne whitenoise dj_database_url django_heroku=django-heroku,django-on-heroku
	django_summernote tinymce=django-tinymce django_ckeditor_5 ckeditor_uploader=django-ckeditor mptt=django-mptt jazzmin=django-jazzmin crispy_tailwind
	bootstrap3=django-bootstrap3 bootstrap4=django-bootstrap4 django_bootstrap5 sorl=sorl-thumbnail imagekit=django-imagekit django_cleanup
	cloudinary cloudinary_storage=django-cloudinary-storage embed_video=django-embed-video mathfilters=django-mathfilters autoslug=django-autoslug
	knox=django-rest-knox dj_rest_auth social_django=social-auth-app-django ninja=django-ninja,django-ninja-* graphene_django django_celery_beat
	django_celery_results django_redis xhtml2pdf reportlab=reportlab,xhtml2pdf openpyxl xlwt razorpay shortuuid=shortuuid,django-shortuuid*
	numpy=numpy,pandas,streamlit,scipy,scikit-learn,matplotlib pandas=pandas,streamlit,gradio PIL=pillow,streamlit,matplotlib sklearn=scikit-learn,sklearn matplotlib plotly=plotly,dash
	bs4=beautifulsoup4,bs4 markdown bleach pytz dateutil=python-dateutil,pandas six faker openai boto3 stripe qrcode`

// suppliers yields each of knownModules with its packages.
func suppliers(yield func(module, packages string) bool) {
	for entry := range strings.FieldsSeq(knownModules) {
		if module, packages, _ := strings.Cut(entry, "="); !yield(module, cmp.Or(packages, packageName(module))) {
			return
		}
	}
}

// An implied package is one that a framework asks for only once the code uses a part of it, which a pattern finds.
type implied struct{ packages, framework, needles, pattern string }

func impliedPackages() []implied {
	return []implied{
		{"email-validator,pydantic/email,fastapi/standard,fastapi/all", "fastapi", "EmailStr", `EmailStr`},
		{"python-multipart,fastapi/standard,fastapi/all", "fastapi", "Form|UploadFile", `\bForm\(|PasswordRequestForm|UploadFile`},
		{"jinja2,fastapi/standard,fastapi/all", "fastapi", "Jinja2Templates", `Jinja2Templates`},
		{"itsdangerous,fastapi/all", "fastapi", "SessionMiddleware", `starlette.*SessionMiddleware`},
		{"websockets,wsproto,uvicorn/standard,fastapi/standard,fastapi/all", "fastapi", ".websocket(", `@\w+\.websocket\(`},
		{"greenlet,sqlalchemy/asyncio", "sqlalchemy", "create_async_engine", `create_async_engine`},
		{"aiosqlite,databases/sqlite,databases/aiosqlite", "sqlalchemy", "+aiosqlite", `\+aiosqlite`},
		{"bcrypt,passlib/bcrypt", "passlib", "bcrypt", `schemes=.*bcrypt`},
		{"email-validator,wtforms/email", "flask-wtf", "Email", `\bEmail\(`},
		{"pillow", "django", "ImageField(", `models\.ImageField\(`},
	}
}

// requireImports adds the well-known packages that the code cannot start without and the repository does not list.
func (a *app) requireImports() {
	a.findImports()
	a.others = a.otherRequirements()
	for module, packages := range suppliers {
		// An indented import may be a try that the app can do without.
		if at := a.imported[module]; at.OK() && !isIndented(at) {
			a.requireOneOf(packages, at)
		}
	}
	for _, module := range str.SortedKeys(a.imported) {
		if at := a.imported[module]; !isIndented(at) && !a.isScript(at.File) && !str.Is(toolsOwn, at.File.Path+" "+module) {
			a.requireListedElsewhere(module, at)
		}
	}
	for _, implied := range impliedPackages() {
		if a.Uses(implied.framework) || a.imported[implied.framework].OK() {
			a.requireOneOf(implied.packages, a.Code.Find(implied.needles, implied.pattern))
		}
	}
	if semver.Older(a.pins["pymongo"], "4.3") { // for mongodb+srv://
		a.requireOneOf("dnspython<2,dnspython,pymongo/srv", a.Dep("pymongo"))
	}
}

// findImports notes the modules that are not the app's own, at an import that is not indented if there is one.
func (a *app) findImports() {
	a.imported = map[string]scan.Match{}
	for _, f := range a.Code {
		start := 0
		for line := range strings.Lines(f.Text) {
			if words := strings.TrimLeft(line, " \t"); str.HasPrefix(words, "import ", "from ") {
				_, module, _ := strings.Cut(words, " ")
				module = strings.TrimLeft(module, " ")
				module = module[:max(strings.IndexAny(module+" ", " .,\n"), 0)]
				if known := a.imported[module]; !known.OK() || len(words) == len(line) && isIndented(known) {
					a.imported[module] = scan.Match{File: f, Start: start, End: start}
				}
			}
			start += len(line)
		}
	}
	for module, at := range a.imported {
		isBeside := a.Repo.At(path.Dir(at.File.Path)).Has(module+".py") && module != "celery" && module != "redis" // apps name their own after these
		if a.Has(module+".py") || a.Has(module+"/__init__.py") || isBeside {
			delete(a.imported, module)
		}
	}
}

// requireModule adds the well-known package, if there is one, that supplies a module which is loaded by name.
func (a *app) requireModule(module string, at scan.Match) {
	if a.HasDir(module) {
		return
	}
	for known, packages := range suppliers {
		if known == module {
			a.requireOneOf(packages, at)
		}
	}
	a.requireListedElsewhere(module, at)
}

// requireOneOf adds the first of some packages, which a place in the code needs, unless one is listed.
func (a *app) requireOneOf(packages string, at scan.Match) {
	choices := strings.Split(packages, ",")
	if !at.OK() || a.Uses(choices...) {
		return
	}
	name := str.Capture(`^([\w.-]+)`, choices[0])
	if locked := a.pins[name]; locked != "" && name == choices[0] {
		choices[0] += "==" + locked
	} else if choices[0] == "bcrypt" && a.Uses("passlib") && a.tool != "pip" {
		choices[0] = bcryptForPasslib
	}
	a.Deps[name] = at
	a.forgotten = append(a.forgotten, choices[0])
	if a.tool == "" {
		a.Assume("install", "There is no requirements.txt or pyproject.toml, so packages were guessed from imports; add one.")
	} else {
		a.Note(at, "needs the package %s, which is not listed", name)
	}
}

// require adds a package that the image needs, whatever the code imports.
func (a *app) require(name string) {
	if !a.Uses(name) {
		a.extra = appendNew(a.extra, name)
	}
}
