"""What people call a credential, and the words that they put between its name and its value."""

from typing import Literal

from meritmem.domain.disguise import unaccented
from meritmem.domain.patterns import terms

Sort = Literal["password", "code", "token", "key", "login"]

_NAMES: dict[Sort, str] = {
    "password": """
        password passwd pass~word passphrase pass~phrase passcode pwd pw pass psk requirepass seed~phrase
        storepass keypass
        recovery~phrase mnemonic wifi~key passwort kennwort mot~de~passe mdp contraseña clave senha
        palavra-passe parola~d'ordine wachtwoord lösenord adgangskode kodeord passord salasana hasło heslo
        jelszó parola parolă şifre lozinka geslo пароль пароля паролем парола κωδικός κωδικό mật~khẩu
        kata~sandi sandi kata~laluan nenosiri nywila 密码 密碼 口令 パスワード パスフレーズ 合言葉
        비밀번호 비번 패스워드 암호 รหัสผ่าน पासवर्ड পাসওয়ার্ড கடவுச்சொல் كلمة~المرور كلمة~السر كلمة~مرور
        رمز~عبور گذرواژه סיסמה סיסמא סיסמת""",
    "code": """
        pin pin~code pin~number pincode puk otp cvv cvc security~code access~code
        unlock~code entry~code recovery~code
        backup~code 2fa~code verification~code one-time~code combination geheimzahl zugangscode türcode
        code~secret code~d'accès digicode code~confidentiel código~de~acceso código~de~seguridad пин
        пин-код 暗証番号 验证码 驗證碼 인증번호""",
    "token": """
        token secret api~key access~key secret~key private~key account~key signing~key encryption~key
        master~key license~key licence~key subscription~key auth~key app~key admin~key service~key
        shared~key session~key client~key~data bearer authorization auth cookie session~id sessid
        api~schlüssel geheimnis clé~api clé~d'api clé~secrète jeton clave~api clave~de~api chave~de~api
        chave~da~api chiave~api segredo secreto токен секрет api~ключ 令牌 密钥 秘钥 密鑰 金鑰 私钥
        トークン apiキー シークレット 秘密鍵 アクセスキー 토큰 api~키""",
    "key": "key pat schlüssel clé chave chiave sleutel klucz anahtar ключ مفتاح キー",
    "login": """
        credential creds login log~in sign~in logon authenticate zugangsdaten identifiants credenciales
        credenciais логин 账号 凭证""",
}
_LOCKS = {
    "code~for~the~{} code~to~the~{} {}~code": "door alarm gate lock lockbox safe keypad garage locker padlock",
    "code~de~{}": "l'alarme la~porte l'immeuble",
    "código~de~{}": "la~alarma la~puerta la~caja~fuerte",
    "código~d{}": "o~alarme a~porta o~cofre",
    "codice~{}": "dell'allarme della~porta della~cassaforte",
    "{}code": "alarm tresor tor schloss",
    "код~{}": "домофона сигнализации от~двери от~сейфа",
}
_NAMES["code"] += "".join(f" {form.replace('{}', lock)}" for form, locks in _LOCKS.items() for lock in locks.split())
LABELS: dict[str, Sort] = {
    spelling: sort
    for sort, listing in _NAMES.items()
    for name in terms(listing)
    for spelling in (name, unaccented(name))
}

PHRASES = terms("passphrase pass~phrase seed~phrase recovery~phrase mnemonic")
ALSO_ORDINARY = terms("pass clave parola mnemonic sandi 암호")
"""Names of a password that have an everyday meaning too."""

NOT_SECRET_BEFORE = terms("""
    public publishable pub cache partition primary foreign sort hash idempotency object s3 redis routing
    row dedup lookup unique project issue ticket gpg pgp host kms site page next pagination continuation
    cursor stop eos bos pad design version gpio tagged
""")

NOT_SECRET_AFTER = terms("""
    id ids name names file path dir url uri endpoint arn ref env var type kind format length len size count
    limit budget usage ttl expiry expires expiration timeout age policy rotation header field label prefix
    hash hasher algorithm alg version hint prompt min max reset regex pattern stdin location store provider
    rate used required enabled source mode method scheme at date updated changed fingerprint owner manager
""")
"""`password_file`, `token_count`."""

LINKS = """
    is was are it's to be remains reads equals becomes ist lautet war auf est c'est sera es era será é è e
    sono är er on jest je este adalah ialah là ni είναι это будет هي هو היא הוא است
"""
FILLERS = """
    now still just simply currently always set changed reset updated to as been the~following literally
    jetzt nun maintenant désormais ahora agora теперь
"""
QUALIFIERS = """
    for of to on in at from that which i we you they used has had will should got changed reset set für
    fur von vom zum zur des der im wurde de du pour para del da do dos della di per voor van för till til
    dla pro для от к на untuk của cho για του של
"""

FUNCTION_WORDS = terms("""
    a an the this that these those it its their his her our your my in on at to of for from by with without and or
    but not no is are was were be been has have had will must should can may when if than as via per every each
    only also always never too very same least more less there here what where which who how then after before
    under inside within into about over once all any some one such both either see ask use during across between
    behind outside through upon against among until while unless because since except whenever whatever
""")
CONNECTIVES = terms("""
    and but or so for on in at to with from by of as if when until because since which that now please is was
    will und aber für et mais pour y pero para e mas и но для
""")
"""Words at which a sentence goes on after a password."""
QUALITIES = terms("""
    length minimum maximum min max character characters letters digits symbols lowercase uppercase days policy
    manager section page step item
    wrong right correct incorrect empty blank weak strong short long secret safe unsafe valid invalid null
    none unset set sent kept held known unknown shown hidden given taken written chosen forgotten stolen
    broken lost gone read reset unique random same old new stale fine good okay easy hard simple complex
    plain plaintext clear cleartext text public common open ready wide case sensitive time use first last
    next enough true false bcrypt scrypt vault default done over down back left made built told held fresh
    soon again today tomorrow daily there here nowhere elsewhere somewhere unchanged standard numeric
    number string bytes boolean object user input prompt value field please yes work works help mine yours
    ours longer shorter stronger weaker flag option argument parameter switch takes accepts sets expects
    prompts pflicht pflichtfeld geheim obligatoire obligatorio obrigatória
""")
MODIFIERS = terms("""
    almost pretty rather quite often super much most somewhat still just even well half like near someone somebody
    something anyone anything nobody nothing everyone another other many several four five seven eight nine eleven
    twelve sixteen twenty thirty environment config server system team company customer admin
""")
"""The first of two words that describe a password, as in "rather tricky" and "environment variable"."""
