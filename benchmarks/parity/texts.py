"""Texts written for this benchmark: short and long, in several scripts, and some that trouble tokenizers."""

_ENGLISH = [
    "Where do we keep the spare keys?",
    "The extra set hangs on a hook behind the pantry door.",
    "The site went down because an expired certificate broke the load balancer.",
    "Noor cannot eat peanuts or shellfish, and carries an injector.",
    "Our agreement with the supplier runs until the end of next June.",
    "I picked the cello up again after ten years and joined a quartet.",
    "Sam: lol no way, u actually did it?? 😂🎉",
    "SELECT id FROM orders WHERE total > 100.5 AND state <> 'void';",
    "See https://example.com/a_b?c=1#d, or ticket OPS-4821.",
    "# Notes\n\n- first\titem\n-   second  item",
    "ＦＵＬＬ width, ﬁne café, naïve ½",
    "ok",
    " What year did the bridge open? \n",
    "\ufeffA byte order mark,\u00a0a hard space and a\u200b break",
]
_OTHERS = [
    "Der Zug nach München fällt wegen eines Schneesturms aus.",
    "Nous avons repeint la cuisine en vert l'été dernier.",
    "¿Cuándo vence el contrato con el proveedor?",
    "Запасные ключи висят за дверью кладовой.",
    "Το πλοίο φεύγει αύριο το πρωί.",
    "Toplantı İstanbul'da yapılacak.",
    "المفاتيح الاحتياطية معلقة خلف باب المطبخ.",
    "הפגישה נדחתה ליום שלישי.",
    "मेरी बहन की शादी वसंत में है।",
    "我们决定用数据库保存所有订单，下周上线。",
    "来週の火曜日に歯医者の予約があります。",
    "회의는 금요일 오후로 연기되었습니다.",
    "กุญแจสำรองแขวนอยู่หลังประตูห้องครัว",
    "Tôi học tiếng Hàn vào tối thứ Ba.",
    "ខ្ញុំចង់ទៅផ្សារនៅថ្ងៃស្អែក",
]
_LONG = [
    " ".join(texts * times) for texts in (_ENGLISH[:6], _ENGLISH, _OTHERS[:4], _OTHERS[6:]) for times in (1, 2, 5, 12)
]
TEXTS = _ENGLISH + _OTHERS + _LONG
QUERIES = [_ENGLISH[0], "Why did the website stop working?"]
PARAGRAPH = " ".join(_ENGLISH[1:6] * 2)  # 116 words
