"""The tokens are made at run time, so that no scanner finds one here."""

import base64
import random
import string

import pytest

from pgrecall.access.agents import new_key
from pgrecall.text.secret_fields import mask_fields
from pgrecall.text.secrets import mask, masked

_RANDOM = random.Random(1)
HEX = "0123456789abcdef"


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(_RANDOM.choices(alphabet, k=length))


def encoded(text):
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


TOKENS = {
    "Anthropic": f"sk-ant-api03-{noise(93)}AA",
    "Anthropic OAuth": f"sk-ant-oat01-{noise(40)}_{noise(54)}",
    "OpenAI": f"sk-proj-{noise(74)}T3BlbkFJ{noise(74)}",
    "OpenAI, older": f"sk-{noise(48)}",
    "GitHub": f"ghp_{noise(36)}",
    "GitHub, fine-grained": f"github_pat_{noise(22)}_{noise(59)}",
    "GitLab": f"glpat-{noise(20)}",
    "GitLab, longer": f"glpat-{noise(34)}",
    "AWS": f"AKIA{noise(16, string.ascii_uppercase + '234567')}",
    "Google": f"AIza{noise(35)}",
    "Slack": f"xoxb-{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}",
    "Stripe": f"sk_live_{noise(24)}",
    "npm": f"npm_{noise(36)}",
    "PyPI": f"pypi-AgEIcHlwaS5vcmc{noise(80)}",
    "Hugging Face": f"hf_{noise(34, string.ascii_letters)}",
    "JWT": ".".join([encoded('{"alg":"HS256"}'), encoded('{"sub":"mira","admin":true}'), noise(43)]),
    "ours": new_key(),
    "Gemini": f"AQ.Ab8{noise(20)}-{noise(26)}",
    "Groq": f"gsk_{noise(52)}",
    "xAI": f"xai-{noise(80)}",
    "Supabase": f"sbp_{noise(40, HEX)}",
    "Supabase, newer": f"sb_secret_{noise(22)}_{noise(8)}",
    "Neon": f"napi_{noise(64)}",
    "LangSmith": f"lsv2_pt_{noise(32, HEX)}_{noise(10, HEX)}",
    "Docker": f"dckr_pat_{noise(27)}",
    "Vercel": f"vcp_{noise(56)}",
    "Replicate": f"r8_{noise(37)}",
    "Tailscale": f"tskey-auth-{noise(17)}-{noise(33)}",
    "Figma": f"figd_{noise(40)}",
    "Google OAuth client": f"GOCSPX-{noise(28)}",
    "Google OAuth token": f"ya29.a0{noise(60)}.{noise(60)}",
    "Stripe webhook": f"whsec_{noise(32)}",
    "SendGrid": f"SG.{noise(22)}.{noise(43)}",
    "GitLab, routable": f"glpat-{noise(40)}.01.{noise(9)}",
    "Microsoft Entra": f"{noise(3)}8Q~{noise(15)}.{noise(18)}",
    "Databricks": f"dapi{noise(32, HEX)}",
    "Authress": f"sc_{noise(16)}.{noise(4)}.acc-{noise(12)}.{noise(64)}",
    "Intra42": f"s-s4t2ud-{noise(64, HEX)}",
    "JWT in base64": f"ZXlK{noise(120)}",
    "SettleMint": f"sm_pat_{noise(16)}",
    "Twilio": f"SK{noise(32, HEX)}",
    "Telegram": f"{noise(10, string.digits)}:AA{noise(33)}",
}
BEGIN, END = (f"-----{word} OPENSSH PRIVATE " + "KEY-----" for word in ("BEGIN", "END"))
BODY = "\n".join(noise(64) for _ in range(4))
CARD = " ".join(["4539", "1488", "0343", "6467"])


@pytest.mark.parametrize("name", TOKENS)
def test_a_token_is_masked_wherever_it_stands(name):
    for place in (
        "{}",
        "Use {}, please",
        "It is {}. Thanks",
        "(`{}`)",
        '{{"a": "{}"}}',
        "密钥是{}。",
        "{0} {0}\r\n{0}",
    ):
        assert masked(place.format(TOKENS[name])) == place.format("[masked]")


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("postgres://u:{}@h/db", "p"),
        ("redis://:{}@cache:6379", "p@ss%2Fw#rd"),
        ("Authorization: Bearer {}", noise(24)),
        ('{{"authorization": "Basic {}"}}', encoded("mira:hunter22") + "=="),
        ("export X_API_KEY={}", noise(32, "0123456789abcdef")),
        ("aws_secret_access_key = {}", f"{noise(20)}/{noise(19)}"),
        ("The secret access key is {} for now", f"{noise(20)}/{noise(19)}"),
        ("AWS_SECRET_ACCESS_KEY={}", f"/a/{noise(37)}"),
        ('password: "{}"', "hunter22"),
        ("DB_PASS='{}'", "Tr0ub4dor&3"),
        ("PGPASSWORD={} psql", "s3cr3t!pw"),
        ("My password is {}, I think.", "Tr0ub4dor&3"),
        ("mysql --password {} -h db", noise(16)),
        ('{{\\"client_secret\\": \\"{}\\"}}', noise(20)),
        ("Key:\n{}\nThanks", f"{BEGIN}\n{BODY}\n{END}"),
        ("Key:\n{}\nThanks", f"{BEGIN}\n{BODY}"),
        ("CREATE ROLE app LOGIN PASSWORD '{}';", "hunter22"),
        ("create user app identified by '{}';", "hunter22"),
        ("Server=db;Uid=sa;Pwd={};", "hunter22"),
        ("mysql -h db -u root {} shop", "-phunter22"),
        ("docker login -u mira -p {} example.org", noise(16)),
        ('{{"auth": "{}"}}', encoded("mira:hunter22") + "=="),
        ("<password>{}</password>", "hunter22"),
        ("- name: DB_PASSWORD\r\n  value: {}\r\n", "hunter22"),
        ("password: |\n  {}\n", "hunter22"),
        ("SECRET_KEY_BASE={}", noise(64, "0123456789abcdef")),
        ("API_KEY_PROD={}", noise(24)),
        ('DB_PASSWORD="{}"', "correct horse; battery"),
        ("curl -H 'Cookie: {}' example.org", f"session={noise(24)}; theme=dark"),
        ("https://example.org/a?sv=1&sig={}&se=2", f"{noise(40)}%3D"),
        ("machine example.org login mira password {}", noise(16)),
        ("aws configure set aws_secret_access_key {}", noise(40)),
        ("curl -s -u mira:{} example.org", noise(16)),
        ("Datadog key: {}", noise(32, HEX)),
        ("https://hooks.slack.com/services/{}", f"T{noise(10)}/B{noise(10)}/{noise(24)}"),
        ("the admin password is {}, keep it out of the code", "Tern7-Quay42x"),
        ("the password is {}", "rumvog-4Bafty-qenzax"),
        ("the passphrase for staging was {} last week", "Tern7Quay42x"),
        ("Пароль: {}", "Tern7Quay42x"),
        ("数据库密码：{}", "Tern7Quay42x"),
        ("Passwort: {}", "Tern7Quay42x"),
        ("password: {}", "ПричалЧайка2031"),
        ("password：{}", "Tern7Quay42x"),
        ("The password for the staging database is {}.", "Tern7Quay42x"),
        ("I changed my password to {} yesterday", "Blue!Heron88"),
        ("We rotated the password, it's now {}", "Tern7Quay42x"),
        ("log in with password {}", "hunter22"),
        ("{} is the root password.", "Tern7Quay42x"),
        ("credentials are admin / {}", "Tern7Quay42x"),
        ("| password | {} |", "Tern7Quay42x"),
        ("the password is {}", "83920174"),
        ("the password is {}", "P@ssword!"),
        ("password: {}", "xKqPzRmWvLtNbYcH"),
        ('The passphrase is "{}"', "correct horse battery staple"),
        ("数据库密码是{}，请保密", "Tern7Quay42x"),
        ("パスワードは「{}」です", "Tern7Quay42x"),
        ("비밀번호는 {}입니다", "Tern7Quay42x"),
        ("пароль от базы — {}", "Tern7Quay42x"),
        ("Le mot de passe du serveur est {}", "Tern7Quay42x"),
        ("here is my token {} for today", noise(32, HEX)),
        ("redis-cli -h cache -a {} ping", "Tern7Quay42x"),
        ("Charge {} 12/28 123, please", CARD),
        ("{}", CARD.replace(" ", "")),
        ("卡号{}。", CARD.replace(" ", "-")),
        ("Card number for the order: {}", CARD.replace(" ", "")),
        ("Amex {}", " ".join(["3782", "822463", "10005"])),
    ],
    ids=range(66),
)
def test_a_secret_is_known_by_its_place(place, secret):
    assert masked(place.format(secret)) == place.format("[masked]") == masked(place.format("[masked]"))


@pytest.mark.parametrize(
    "text",
    [
        "git+ssh://git@github.com:acme/repo.git@v1.2.0",
        """curl -d '{"password":"'$PASSWORD'"}'""",
        "I forgot my password, and the password field is hidden. Password: required.",
        "The password is bcrypt-hashed, the token is base64, and the secret is SHA-256.",
        f"The api key changed in commit {noise(40, '0123456789abcdef')}.",
        "idempotency_key: 3f2b8c1e-7a4d-4e9b-a6c5-0d1e2f3a4b5c, and memory 849424b9e08186b1e906",
        "private_key = /home/mira/.ssh/id_ed25519, secret: ./config/secrets.yaml",
        'password = request.form["password"]; token = os.environ.get("API_TOKEN"); api_key = settings.s3_api_key',
        "def login(password: SecretStr, token: Optional[str] = None, max_token=100000): ...",
        "API_KEY=${API_KEY} TOKEN=$GITHUB_TOKEN password=<your-password> secret: '{{ vault_secret }}'",
        "Authorization: Bearer YOUR_TOKEN, or Bearer authentication; postgres://app:${PASSWORD}@db",
        "http://localhost:8080/a@b, git@github.com:a/b.git and pip install sk-learn-extra-estimators",
        "Half \ud83d and \0.",
        "http://localhost:8080?email=mira@example.org, PWD=/home/mira and OLDPWD=/tmp, TOKEN_URL=oauth2/token",
        "mysql -u root -p shop2024; docker run --name mysql -p3306:3306 mysql",
        "The password 'field' is sent as <token>string</token>.",
        "hf_hub_download_with_retries, npm_config_strict_ssl_for_registry, xai-grok-4-fast-non-reasoning",
        f"It looks like ghp_{'x' * 36}.",
        "密码：请在5分钟内修改, and the password is PBKDF2-SHA256 hashed",
        'SORT_KEY=created_at_v2 PARTITION_KEY="tenant#42" CACHE_KEY=3f2b8c1e7a4d4e9ba6c5, next_token = page2_cursor',
        "get_api(token=token).whoami(); def sign(private_key: Ed25519PrivateKey, password=hashed_password2)",
        "The password is in 1Password. The password screen is 1920x1080, and the password policy is NIST-800-63B.",
        "The password check moved to validatePassword2FA. The login is src/auth2/Login.tsx",
        "Password should be latin-1 encodable. The password strength is zxcvbn>=3. HOT_KEY=Ctrl+Shift+F12",
        "Weekly pass: £20.50. $token = $data['token']; CREDENTIALS = 'app-379922-9d9af53bf1a0.json'",
        f"{CARD[:-1]}8, 1767225600000000, +4915112345678, 2019 2020 2021 2022 and the IBAN DE89 {CARD} 00",
        "order id {0}, 0.{0}, a-{0}, /status/{0}".format(CARD.replace(" ", "")),
    ],
    ids=range(27),
)
def test_ordinary_text_is_left_alone(text):
    assert masked(text) == text


def test_masking_again_changes_nothing():
    parts = [
        *TOKENS.values(),
        "password=",
        "token: ",
        "a1b2c3",
        "://u:",
        "@h",
        '"',
        " ",
        "\n",
        ", ",
        "curl -u ",
        "Bearer ",
        "the password is ",
        " as the password",
        CARD,
    ]
    choices = random.Random(2).choices
    for _ in range(500):
        once = masked("".join(choices(parts, k=6)))
        assert masked(once) == once


@pytest.mark.parametrize(
    ("place", "password"),
    [
        ("DB_PASSWORD=%s\r\nPORT=1", "Te7;rnQuay42x"),
        ("DB_PASSWORD=%s", "Tern7Quay,42x"),
        ('{"password": "%s"}', "Te7'rnQuay42x"),
        ("postgres://app:%s@db.internal/x", "Te7/rnQuay42x"),
        ("Mot de passe\N{NO-BREAK SPACE}: %s", "Tern7Quay42x"),
    ],
)
def test_punctuation_in_or_before_a_password_does_not_hide_it(place, password):
    assert masked(place % password) == place % "[masked]"


def test_each_kind_is_named():
    text = f"{TOKENS['Groq']}, {CARD}, password: hunter22\n{BEGIN}\n{BODY}\n{END}"
    assert mask(text)[1] == {"key or token", "card number", "password", "private key"}


@pytest.mark.parametrize(
    ("name", "value", "is_secret"),
    [
        ("password", "swordfish", True),
        ("wifiPassword", "correct-horse-battery", True),
        ("password_for_staging", "Tern7Quay42x", True),
        ("пароль", "Причал2031", True),
        ("api_key", noise(24), True),
        ("card", CARD.replace(" ", ""), True),
        ("api_key_prod", noise(32, HEX), True),
        ("password_staging", "Tern7Quay42x", True),
        ("MAPS_KEY", noise(24), True),
        ("secret_key_base", noise(64, HEX), True),
        ("db_pass", "Tern7Quay42x", True),
        ("Authorization", f"Basic {encoded('ada:Tern7Quay42x')}", True),
        ("authorization", "required", False),
        ("smtp_pass", noise(16, string.ascii_lowercase), True),
        ("ski_pass", "Ikon", False),
        ("boarding_pass", "LH1234", False),
        ("prior_authorization", "PA-2026-88412", False),
        ("JIRA_KEY", "PLAT-12345", False),
        ("reset_password_test", "flaky", False),
        ("changed_password", "yesterday", False),
        ("password", "required", False),
        ("password", "kept in the vault", False),
        ("password", "DB_PASSWORD", False),
        ("password_manager", "Enpass", False),
        ("sort_key", "created_at_v2", False),
        ("next_token", noise(24), False),
    ],
    ids=range(26),
)
def test_a_predicate_or_a_key_of_metadata_labels_its_value(name, value, is_secret):
    changed, _ = mask_fields({"subject": "staging", "predicate": name, "object": value, "metadata": {name: value}})
    assert changed == ({"object": "[masked]", "metadata": {name: "[masked]"}} if is_secret else {})
    assert mask_fields({"subject": "staging", "predicate": name} | changed) == ({}, {})
