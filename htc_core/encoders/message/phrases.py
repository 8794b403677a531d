"""The set phrases of letters, as regular expressions. The lists are model-written.

A language that is missing here is left to the shape of the letter.
"""

import unicodedata
from collections.abc import Iterable
from itertools import groupby

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han
WORD_START, WORD_END = rf"(?<![^\W{UNSPACED}])", rf"(?![^\W{UNSPACED}]|['’-]\w)"


def _any_of(listed: str) -> str:
    """Matches each of some phrases between commas, also without its accents. A * is any ending."""
    phrases = {" ".join(phrase.split()) for phrase in listed.split(",")}
    bare = {
        "".join(c for c in unicodedata.normalize("NFD", p) if not "\u0300" <= c <= "\u036f") for p in phrases
    }
    return _tree(sorted(phrases | {unicodedata.normalize("NFC", phrase) for phrase in bare}))


def _tree(phrases: Iterable[str]) -> str:
    """Branches letter by letter, which is many times quicker than trying each phrase."""
    special = {" ": "[ \xa0]+", "*": r"\w{0,4}", "'": "['’]", ".": r"\.", "": ""}
    branches = [
        special.get(first, first) + (_tree(phrase[1:] for phrase in group) if first else "")
        for first, group in groupby(phrases, lambda phrase: phrase[:1])
    ]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(reversed(branches))})"


# A greeting by itself, which a name may follow
HELLO = _any_of("""
    hi, hello, hey, hiya, howdy, greetings, good morning, good afternoon, good evening, good day,
    morning, to whom it may concern, ladies and gentlemen, bonjour, bonsoir, salut, coucou, madame,
    monsieur, mesdames, messieurs, hallo, guten tag, guten morgen, guten abend, moin, servus, grüezi,
    grüß gott, hola, buenas, buenos días, buen día, buenas tardes, buenas noches, a quien corresponda,
    muy señores míos, bon dia, olá, oi, bom dia, boa tarde, boa noite, ciao, salve, buongiorno,
    buonasera, hoi, goedemorgen, goedemiddag, goedendag, goedenavond, hej, hejsan, hei, moi, god dag,
    goddag, god morgen, god morgon, terve, hyvää päivää, tere, sveiki, labdien, laba diena, dzień dobry,
    dzien dobry, dobry wieczór, witam, witaj, cześć, dobrý den, dobrý deň, ahoj, dobar dan, dober dan,
    zdravo, pozdravljeni, jó napot, jó napot kívánok, szia, üdvözlöm, bună ziua, bună, merhaba*, selam,
    iyi günler, günaydın, здравствуйте, добрый день, добрый вечер, доброе утро, привет, добрий день,
    доброго дня, вітаю, здравейте, γεια σας, καλημέρα, καλησπέρα, שלום, مرحبا, مرحباً, السلام عليكم,
    تحية طيبة, تحية طيبة وبعد, سلام, با سلام, नमस्ते, नमस्कार, halo, hai, salam, salam sejahtera,
    assalamualaikum, selamat pagi, selamat siang, selamat sore, selamat petang, xin chào, chào, habari,
    kumusta, สวัสดี, สวัสดีครับ, สวัสดีค่ะ, 你好, 您好, 你们好, 大家好, 各位好, こんにちは,
    お世話になっております, いつもお世話になっております, お疲れ様です, 拝啓, 안녕하세요, 안녕하십니까""")

# One that needs an addressee after it
DEAR = _any_of("""
    dear, cher, chers, chère, chères, sehr geehrte*, liebe, lieber, liebes, estimad*, querid*,
    apreciad*, benvolgu*, prezad*, exmo*, exma*, caro, cara, caros, gentil*, egregi*, spettabile,
    geachte, beste, kära, kære, kjære, bästa, hyvä, arvoisa, lugupeetud, gerbiam*, szanown*, drogi,
    vážen*, poštovan*, spoštovan*, tisztelt, kedves, stimat*, sayın, değerli, уважаем*, дорогой,
    шановн*, αγαπητ*, αξιότιμ*, عزيزي, السادة, प्रिय, yth., kepada, kính gửi, เรียน, 尊敬的, 亲爱的,
    親愛的, 敬爱的""")

# Whom letters go to, where they name nobody
ADDRESSEE = _any_of("""
    all, there, everyone, everybody, team, folks, guys, both, colleague*, sir, sirs, madam, support,
    helpdesk, customer service, hiring manager, recruiter, hr, mr, mrs, ms, dr, prof, à tous,
    tout le monde, l'équipe, madame, monsieur, mesdames, messieurs, collègues, zusammen, alle,
    damen und herren, herr, frau, kollegen, a todos, todos, equipo, señor*, sr, sra, senhor*, pessoal,
    equipe, a tutti, tutti, signor*, allemaal, heer, mevrouw, państwo, pani*, коллеги, tuan, puan,
    bapak, ibu, ご担当者様, 各位""")

PLEASANTRY = (
    r"(?:i |we )?(?:hope|trust) (?:that )?(?:you|this|all|every)[^.,!?\n]{0,40}"
    r" (?:well|good|great|fine|day|week|weekend)|how are you(?: doing| today)?|"
) + _any_of("""
    j'espère que vous allez bien, j'espère que tu vas bien, ich hoffe es geht ihnen gut,
    espero que esté* bien, espero que se encuentre* bien, espero que esteja* bem, tudo bem,
    spero che stia* bene""")

# Closings that mean nothing else
REGARDS = (
    r"(?:with |with my |with our )?(?:best|kind|kindest|warm|warmest|many thanks and|thanks and|thanks &)"
    r"(?: best| kind| warm)? regards|"
    r"(?:veuillez|je vous prie d['’]|nous vous prions d['’]) ?(?:agr[ée]er|recevoir|croire)[^.\n]{0,120}|"
) + _any_of("""
    yours sincerely, sincerely yours, yours faithfully, yours truly, respectfully yours, cordialement,
    bien cordialement, bien à vous, sincères salutations, meilleures salutations,
    salutations distinguées, amicalement, mit freundlichen grüßen, mit freundlichen grüssen,
    mit freundlichen gruessen, mit freundlichem gruß, mit besten grüßen, freundliche grüße,
    freundliche grüsse, viele grüße, viele grüsse, viele gruesse, beste grüße, liebe grüße,
    herzliche grüße, schöne grüße, saludos cordiales, un saludo, un cordial saludo, atentamente,
    cordialmente, atenciosamente, com os melhores cumprimentos, melhores cumprimentos, cordiali saluti,
    distinti saluti, un saluto, met vriendelijke groet*, vriendelijke groet*, hoogachtend,
    med vänlig* hälsning*, vänliga hälsningar, med venlig hilsen, venlig hilsen, med vennlig hilsen,
    vennlig hilsen, ystävällisin terveisin, parhain terveisin, lugupidamisega, ar cieņu, pagarbiai,
    pozdrawiam, pozdrawiam serdecznie, z poważaniem, z powazaniem, z wyrazami szacunku, s pozdravem,
    s pozdravom, s úctou, s poštovanjem, lep pozdrav, srdačan pozdrav, üdvözlettel, tisztelettel,
    cu stimă, cu respect, saygılarımla, saygılarımızla, iyi çalışmalar, с уважением,
    с наилучшими пожеланиями, з повагою, с уважение, με εκτίμηση, με φιλικούς χαιρετισμούς, בברכה,
    مع خالص التحية, مع أطيب التحيات, مع التحية, مع تحياتي, با احترام, भवदीय, hormat saya, hormat kami,
    salam hormat, yang benar, trân trọng, ขอแสดงความนับถือ, 此致, 敬礼, 此致敬礼, 顺祝商祺, 敬具,
    よろしくお願いします, よろしくお願いいたします, よろしくお願い致します,
    どうぞよろしくお願いいたします, 何卒よろしくお願いいたします""")

# Closings that are also ordinary words
THANKS = (
    r"(?:many thanks|thanks|thank you)(?: (?:very much|so much|a lot|again|kindly|all))?"
    r"(?: in advance)?(?: for (?:your|any|the) (?:\w+ ){0,2}(?:help|time|support|attention|assistance"
    r"|consideration|cooperation|patience)(?: (?:to|in|on|with) this(?: matter)?)?)?|"
    r"(?:please )?(?:do not hesitate|don['’]t hesitate|feel free) to (?:contact (?:me|us)|reach out)"
    r"(?: (?:if|should) you (?:have|need|require) (?:\w+ ){0,2}(?:questions|information))?|"
    r"(?:i |we )?look(?:ing)? forward to (?:hearing from you|your (?:reply|response))(?: soon)?|"
    r"(?:please )?let me know if you (?:have any questions|need anything(?: else)?)|"
    r"have a (?:nice|good|great|lovely) (?:day|week|weekend|evening)|"
) + _any_of("""
    talk later, speak soon, see you, see you soon, bye, goodbye, stay safe, much appreciated, appreciate it,
    appreciate your help, with gratitude, gratefully, with appreciation, yours in service, kindly, ta, ty,
    à bientôt, bonne soirée, belle journée, bis bald, schönen tag, schönen tag noch, hasta pronto, a presto,
    regards, best wishes, warm wishes, with best wishes, rgds, br, best, all the best, sincerely,
    respectfully, cordially, warmly, yours, cheers, thx, tia, take care, talk soon, with thanks, merci,
    merci beaucoup, merci d'avance, merci par avance, bonne journée, cdlt, salutations, danke,
    vielen dank, besten dank, danke im voraus, vielen dank im voraus, gruß, gruss, grüße, mfg, lg, vg,
    gracias, muchas gracias, gracias de antemano, saludos, un abrazo, gràcies, salutacions, obrigad*,
    muito obrigad*, cumprimentos, abraço*, att, grazie, grazie mille, saluti, bedankt, alvast bedankt,
    groeten, groetjes, groet, mvg, tack, tak, takk, mvh, hälsningar, hilsen, kiitos, terveisin, aitäh,
    paldies, ačiū, dziękuję, z góry dziękuję, pozdrowienia, děkuji, ďakujem, hvala, köszönöm, üdv,
    mulțumesc, teşekkürler, teşekkür ederim, saygılar, спасибо, заранее спасибо, дякую, благодаря,
    поздрави, ευχαριστώ, תודה, شكرا, شكراً, تحياتي, با تشکر, धन्यवाद, सादर, terima kasih, sekian, salam,
    cảm ơn, salamat, asante, ขอบคุณครับ, ขอบคุณค่ะ, 谢谢, 謝謝, 多谢, 祝好, ありがとうございます,
    감사합니다, 고맙습니다""")

# What a mail program adds: the first words, and then the device
SENT_FROM = _any_of("""
    sent from, sent via, sent with, sent using, get outlook, envoyé de, envoyé depuis,
    envoyé à partir de, von meinem, gesendet von, gesendet mit, enviado desde, enviado de, enviado do,
    inviato da*, verzonden vanaf, verzonden met, verstuurd vanaf, skickat från, sendt fra, lähetetty,
    wysłane z, wyslane z, odesláno z, trimis de, отправлено с, отправлено из, надіслано з, dikirim dari,
    dihantar daripada, 发自我的, 從我的, 来自我的""")
DEVICE = _any_of("""
    iphone, ipad, ios, android, samsung, galaxy, huawei, pixel, xperia, blackberry, outlook, gmail,
    yahoo, proton*, windows, mobile, phone, smartphone, tablet, handy, téléphone, móvil, celular,
    telefon*, 手机""")

# How a legal notice or a footer begins, and the words that show it to be one
NOTICE = _any_of("""
    this email, this e-mail, this message, this communication, this transmission, the information,
    the content*, if you are not, if you have received, confidential*, disclaimer, notice,
    important notice, legal notice, please consider the environment, think before you print,
    you are receiving this, you received this, to unsubscribe, unsubscribe, ©, ce message, ce courriel,
    cet e-mail, diese e-mail, diese nachricht, este mensaje, este correo, aviso, esta mensagem,
    este e-mail, questo messaggio, questa e-mail, le informazioni, dit bericht, deze e-mail,
    ta wiadomość, niniejsza wiadomość, это сообщение, данное сообщение, 本邮件, このメール""")
LEGAL = _any_of("""
    unsubscribe, you are receiving this,
    confiden, privileged, intended recipient, intended solely, intended only, addressee, in error,
    prohibited, notify the sender, disclaimer, the environment, before printing, you print,
    all rights reserved, registered in, registered office, for viruses, destinata,
    par erreur, vertraulich, adressat, irrtümlich, por error, riservat, vertrouwelijk, geadresseerde,
    konfiden, fortrolig, luottamuksel, poufn, adresat, důvěrn, bizalmas, gizli, конфиденц, конфіденц,
    адресат, εμπιστευτικ, rahasia, 保密, 机密, 機密, 기밀""")
