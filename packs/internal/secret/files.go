package secret

// The names of what usually holds credentials, separated by spaces. None of it is read, uploaded or put in an image.
const (
	Folders      = `.ssh .aws .azure .kube .gnupg .envs`
	FilePrefixes = `.env id_rsa id_dsa id_ecdsa id_ed25519`
	FileSuffixes = `.env .pem .key .p12 .pfx .ppk .tfstate .tfstate.backup .tfvars .tfvars.json .netrc .pypirc .pgpass .git-credentials ` +
		`credentials.json credentials.toml secrets.json secrets.toml service-account.json serviceAccount.json serviceAccountKey.json ` +
		`local.settings.json kubeconfig`
	// LockedSuffixes end the files whose secrets are encrypted or hashed. A server may not start without one, so .dockerignore lets them by.
	LockedSuffixes = `.jks .keystore .htpasswd`
	// ExampleWords mark a file of such a name as an example.
	ExampleWords = `example sample template .dist .defaults`
)
