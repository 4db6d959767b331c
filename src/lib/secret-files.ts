const SECRET_NAME =
  /^\.env($|[.-])|\.env$|^\.(envrc|npmrc|netrc|pypirc|pgpass|dev\.vars)$|^id_(rsa|dsa|ecdsa|ed25519)$|\.(pem|key|p12|pfx|jks|keystore|tfvars)$|(^|[._-])(secrets?|credentials?|tokens?|passwords?|api[_-]?keys?|service[_-]?account|local)($|[._-])/i;
const SECRET_FOLDER = /^\.?(secrets?|credentials?|keys|certs)$/i;

/** Whether a file that git ignores is, by its path, ignored for holding secrets or the user's local settings. */
export function holdsSecrets(path: string): boolean {
  const parts = path.split("/");
  return SECRET_NAME.test(parts.at(-1) ?? "") || parts.slice(0, -1).some((folder) => SECRET_FOLDER.test(folder));
}

const SETTINGS_NAME = /(conf|settings|database|auth)[^/]*\.(json|ya?ml|toml|php|py|properties|xml)$|\.(ini|cfg|conf)$/i;

/** Whether an ignored file holds secrets, or is a file of settings in which some may be secret. */
export const mayHoldSecrets = (path: string): boolean => holdsSecrets(path) || SETTINGS_NAME.test(path);

/** A file of variables that is a machine's own set-up, unlike `.env.example`. */
export const isEnvFile = (path: string): boolean =>
  /(^|\/)(\.env(\.(dev|development|test|prod|production))?(\.local)?|\.envrc|\.dev\.vars)$/.test(path);
