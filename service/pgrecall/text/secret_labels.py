"""What a password or a key is called outside English, in lower case."""


def _listed(labels: str) -> list[str]:
    return [label.strip() for label in labels.split(",")]


PASSWORD = _listed("""
    passwort, kennwort, wachtwoord, lösenord, lösenordet, adgangskode, passord, salasana, contraseña, contrasena,
    senha, palavra-passe, mot de passe, hasło, haslo, heslo, jelszó, şifre, parola, lozinka, kata sandi, mật khẩu,
    пароль, κωδικός πρόσβασης, סיסמה, كلمة المرور, كلمة السر, رمز عبور, पासवर्ड, รหัสผ่าน,
    密码, 密碼, 口令, パスワード, 비밀번호, 비번
""")
KEY = _listed("""
    api-schlüssel, clé api, clave api, chave api, токен, ключ api, api-ключ,
    密钥, 秘钥, 金鑰, 令牌, トークン, apiキー, 토큰, api 키
""")
