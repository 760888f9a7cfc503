"""Everyday texts that hold a secret, and look-alikes that hold none. The secrets are made up as the tests run."""

import random
import re
import string
import uuid

_ALPHABETS = {
    "mixed": string.ascii_letters + string.digits,
    "hex": "0123456789abcdef",
    "small": string.ascii_lowercase + string.digits,
    "capital": string.ascii_uppercase + string.digits,
    "urlsafe": string.ascii_letters + string.digits + "-_",
    "base": string.ascii_letters + string.digits + "+/",
}
_SLOT = re.compile(r"<(mixed|hex|small|capital|urlsafe|base|word|human|uuid)(\d*)>")


def filled(template, seed=0):
    """The text with a value in each slot such as `<hex32>`, and the last of those values."""
    chance = random.Random(f"{seed} {template}")
    values = []

    def value(slot):
        word = "".join(chance.choice("bdgklmnrst") + chance.choice("aeiou") for _ in range(4))
        match slot[1]:
            case "word":
                values.append(word)
            case "human":
                values.append(f"{word.title()}{chance.choice('!@#%')}{chance.randrange(1990, 2030)}")
            case "uuid":
                values.append(str(uuid.UUID(int=chance.getrandbits(128))))
            case alphabet:
                values.append("".join(chance.choices(_ALPHABETS[alphabet], k=int(slot[2]))))
        return values[-1]

    return _SLOT.sub(value, template), values[-1] if values else ""


def shows(secret, text):
    return any(secret[start : start + 6] in text for start in range(len(secret) - 5))


# Where the place gives the secret away, whatever it looks like.
KNOWN_BY_CONTEXT = r"""
RAILS_MASTER_KEY=<hex32> rails s
MAILGUN_KEY=key-<hex32> ./send
export STRIPE_KEY="<hex32>"
SECRET_KEY_BASE=<hex64> rails s
DB_PASSWORD=ab\&<word> ./x
DB_PASSWORD='it'\''s <word>' ./x
DB_PASSWORD=ab;<word>
MYSQL_PWD=<word> mysql
REDISCLI_AUTH=<word> redis-cli
SSHPASS=<word> sshpass -e ssh host
docker run -e POSTGRES_PASSWORD=<word> postgres
helm install db --set auth.rootPassword=<word>
mvn -Dsonar.token=<hex40> verify
terraform apply -var 'db_password=<word>'
$env:API_TOKEN = "<word>"
os.environ["API_KEY"] = "<word>"
{'password' => '<word>'}
curl -d "{\"password\": \"<word>\"}" host
curl -d 'user=me&password=<word>&next=1' host
Server=db;User Id=sa;Password=<word>;Encrypt=true
<password><word></password>
{"name": "DB_PASSWORD", "value": "<word>"}
SIGNER=<hex64> ./deploy
DD_APP=<hex40> ./report
HEROKU_KEY=<uuid> ./deploy
JWT_KEY=<word> ./x
DBPASS=<word> ./x
mount -t cifs //host/share /mnt -o user=me,pass=<word>
acme -u me -p <word> sync
acme auth me 'Tr<word>!7'
curl -su me:<word> host
curl -H "X-Acme-Team: <hex32>" host
requests.get(url, auth=('me', '<word>'))
echo <word> > ~/.vault_pass
fly secrets set DATABASE=<word>
ConvertTo-SecureString '<word>' -AsPlainText
acme --client <hex32> sync
acme -k <hex32> sync
acme -x '<human>' sync
DB_LOGIN=<human> ./x
git push https://<hex40>@git.example/a/b
git clone https://<hex40>:x-oauth-basic@git.example/a/b
SENTRY=https://<hex32>@o1.ingest.example/2
psql postgres://u:ab/<word>@db/x
psql postgres://me@corp:a@<word>@db/x
redis://:<word>@cache:6379
app:<word>@tcp(db:3306)/shop
curl 'https://api.example/v1?appid=<hex32>&q=x'
curl -ume:<word> host
curl --user=me:<word> host
curl -u <hex32>: host
curl -b 'sid=<word>' host
curl -H 'PRIVATE-TOKEN: <word>' host
curl -H 'X-Master-Key: <word>' host
curl -H 'X-Acme-Key: <hex32>' host
http -a me:<word> host
smbclient //host/share -U me%<word>
redis-cli -h cache -a <word> ping
ssh host "redis-cli -a <word> ping"
redis-cli AUTH <hex16>
redis-server --requirepass <word>
redis-cli config set requirepass <word>
sqlcmd -U sa -P <word>
mysqldump -u root -p<word> shop
mongosh -u me -p <word>
sqlplus scott/<word>@db
ldapsearch -D cn=admin -w <word>
mosquitto_pub -u me -P <word> -t a
unzip -P <word> a.zip
7z x -p<word> a.7z
ssh-keygen -t ed25519 -N '<word>' -f key
sshpass -p <word> ssh host
az login --service-principal -u app -p <word>
keytool -list -storepass <word>
gpg --batch --passphrase <word> -d a.gpg
openssl pkcs12 -in a.p12 -passin pass:<word>
openssl enc -aes-256-cbc -k <word>
htpasswd -bc users me <word>
rabbitmqctl add_user me <word>
lftp -u me,<word> files.example
echo <word> | docker login -u me --password-stdin
echo -n "<word>" | sudo -S make install
printf '%s' '<word>' | gh auth login --with-token
echo 'me:<word>' | sudo chpasswd
echo <hex32> | acme connect
sudo -S true <<< '<word>'
psql -c "ALTER USER me WITH PASSWORD '<word>'"
mysql -e "CREATE USER me IDENTIFIED BY '<word>'"
npm config set //r.example/:_authToken <uuid>
aws configure set aws_secret_access_key <base40>
gh secret set DB_PASSWORD --body <word>
kubectl create secret generic db --from-literal=dsn=<word>
aws ssm put-parameter --name db --value <word>
vault write auth/approle/login secret_id=<uuid>
vault login <hex32>
wandb login <hex40>
ngrok config add-authtoken <hex32>
machine host login me password <hex12>
Error: Invalid API key: <hex32>
Error: bad credentials for key <hex32>
docker run --env=SIGNER=<hex32> app
Error: the token '<hex32>' has expired
Incorrect API key provided: <hex32>
Command '['acme', '--password', '<word>']' returned non-zero exit status 1
/tmp/job_ghp_<mixed36>/out
""".strip().splitlines()

# Where only the look of the value does. A random value now and then reads like a name.
KNOWN_BY_LOOK = r"""
acme -z <mixed14> sync
acme --with=<mixed16> sync
acme -q<mixed20> sync
acme connect host <mixed20>
ACME=<mixed12> ./x
ACME=<base22>== ./x
ACME=<small24> ./x
APP_KEY=base64:<base43>=
echo <mixed14> | acme unlock
acme unlock <<< <mixed14>
curl -H 'X-Acme: <urlsafe32>' host
curl https://api.example/bot123456789:AA<urlsafe33>/getMe
curl https://hooks.example/in/<mixed24>
Error: rejected acme_live_<mixed24>
Error: Invalid API key: <mixed24>
Error: could not sign in with <capital32>
smtp.login("me", "<mixed16>")
MTA<mixed21>.<mixed6>.<urlsafe38>
""".strip().splitlines()

INNOCENT = r"""
git show <hex40> --stat
git checkout -q <hex40>
git rebase --onto <hex40> main
git log -1 --format=%H <hex7>..<hex7>
GIT_COMMIT=<hex40> make
BASE_SHA=<hex40> ./diff.sh
OLD=<hex40>; git diff $OLD
echo <hex64> | sha256sum -c
acme get --order <uuid>
curl -H "X-Request-Id: <hex32>" host
psql -U me -p 5432
pass=12 fail=0
pad_token='<pad>' eos_token=2
grep -rn "api_key=" src/
ValueError: Missing secret: DATABASE_URL
Error: could not read credentials: open /a/b: no such file
expected Order@1b6d3586 to be null
docker logs -f <hex64>
docker pull app@sha256:<hex64>
docker run -p 8080:80 -u 1000:1000 app
docker run --user node:node app
<hex64>  release.tar.gz
integrity sha512-<base86>==
Key fingerprint SHA256:<base43>
claude --resume <uuid>
session_id=<uuid>
Error: order <uuid> not found
curl localhost:3000/orders/<uuid>
curl http://localhost:5173/@vite/client
git clone ssh://git@host:22/a/b.git
git clone https://build-service-account@host/a/b.git
request_id: req_<mixed24>
/var/folders/6m/<small30>/T/tmp.<mixed10>/out
dist/assets/index-<mixed8>.js
kubectl logs web-<hex10>-<small5> -n prod
mkdir -p build2/Out
ssh -p 2222 host
mysql -u root -p shop
mysql -P 3306 -h db
redis-cli -p 6380 ping
sshpass -e ssh -p 2222 host
zip -r out.zip src
date -u +%Y-%m-%dT%H:%M:%SZ
cargo test -p serde_json2
pytest -k test_login_with_oauth2_token -p no:cacheprovider
pytest tests/test_auth.py::TestOAuth2Login::test_expired_token
go test -run TestParseHTTP2Frame ./...
npm install @types/node@20.11.5 React@18
gcc -DCMAKE_BUILD_TYPE=RelWithDebInfo -march=x86-64-v3 --target=aarch64-unknown-linux-gnu
KeyError: 'name'
KeyError: 'api_key'
sort --key=name
sort --key=2,2n
openssl req -key server.key -out server.csr
sorted(rows, key=lambda row: row.id)
CACHE_KEY=deps-v2-linux make
PRIMARY_KEY=user_id ./migrate
max_tokens=100
token_count=512
--token-file /run/secrets/token
PASSWORD_FILE=/run/secrets/db ./x
GITHUB_TOKEN=$GITHUB_TOKEN gh pr list
echo $TOKEN | docker login --password-stdin
echo yes | ./configure
token = os.environ["TOKEN"]
password: str
SyntaxError: Unexpected token: }
Error: invalid token: expired
FATAL: password authentication failed for user "shop"
Access denied for user 'root'@'localhost' (using password: YES)
Error: missing bearer authentication
error: the --token option is required
npm_config_registry_mirror is not set
TypeError: XMLHttpRequestUpload.getElementsByTagNameNS is not a function
seed=12345678
--- PASS: TestBase64RoundTrip (0.00s)
""".strip().splitlines()
