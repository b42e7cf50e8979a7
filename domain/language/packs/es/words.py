"""Spanish words by role."""

_PERSON = (
    "(?:(?:una?|el|la|algún) )?(?:persona|humano|agente|operadora?|asesora?|supervisora?|encargad[oa])"
    "(?: real| humano)?|alguien|atención al cliente"
)
_GOOD = "(?:bien|perfecto|correcto|genial)"

_COURTESY = "por favor|porfa(?:vor)?|(?:muchas |mil )?gracias|entonces|🙏|🙂|😊"

WORDS = {
    # Fillers
    "courtesy": _COURTESY,
    "polite": "perdón|perdon[ae]|disculp[ae]|ah|oh|pues|y|eh+|m+m|hola|oye",
    "around_command": (
        "vale|ok|bueno|mejor|ya|ahora|quiero|quisiera|necesito|puedo|puedes?|me gustaría|prefiero"
    ),
    "lead": (
        "quiero|quisiera|queremos|necesito|prefiero|elijo|me quedo con|(?:me|nos) gustaría|pon(?:me|ga)?|dame"
        "|que sean?|es|son|somos|sería|será|el|la|los|las|una?|mi|nuev[oa](?= [a-z])|a|al|de|del"
        "|en|con|para|por|desde|solo|número|vale|ok|sí|bueno|claro"
    ),
    "tail": f"(?:(?:está|estaría|me (?:va|viene)) )?{_GOOD}|mejor|también|nada más|por ahora",
    "offering": "qué tal|(?:puede|podría) ser|se puede|es posible",
    "pointing": "est[aeo]s?|es[aeo]s?|opción|que (?:tiene|es)",
    # Yes and no
    "yes": (
        "sí+|vale|ok|okay|de acuerdo|claro(?: que sí)?|por supuesto|exacto|eso es|así es|adelante|dale|hazlo"
        f"|confirm(?:o|ar|ado)|acepto|(?:(?:todo|es|está|todo está|me parece) )?{_GOOD}|sin problema|👍|👌|✅"
    ),
    "no": (
        "no+|(?:claro que|mejor|ahora) no|para nada|de ninguna manera|(?:es )?incorrecto|está mal|👎|❌"
        "|no (?:es correcto|está bien|hace falta|(?:lo )?quiero|lo hagas?|confirmo)"
    ),
    "short_yes": "(?:l[oa] )?quiero|por favor",
    "confirming": "confirm(?:o|ar|ado)",
    "acknowledging": f"vale|ok|okay|de acuerdo|{_GOOD}|👍|👌",
    "inviting": (
        "respond[ae]|responder|contest[ae]|diga|dí[gn][a-z]*|avíse[a-z]*|avísa[a-z]*|escrib[ae]|quieres?|deseas?"
        "|(?:le|te) (?:interesa|gustaría)|podemos|puedo|oferta|acept[ae]r?|confirm[ae]r?"
    ),
    "condition": (
        "^(?:(?:pero|solo|y) )*(?:si(?= [a-z]+ [a-z]+)|siempre (?:y cuando|que)|a menos que|con tal de"
        "|a condición de|mientras)"
    ),
    "reserving": "pero|aunque|sin|deja|quita",
    "hedge": (
        "supongo|creo que sí|quizás?|tal vez|a lo mejor|puede ser|no (?:lo )?sé|no estoy segur[oa]|luego|m+m"
    ),
    "restating": "el|la|mi|quiero",
    "approving": "sí(?: por favor)?|vale|adelante|confirmo|apruebo",
    "sending_again": "reintentar|(?:envíalo|inténtalo) de nuevo",
    # Denying and correcting
    "denial": "no|ni|nunca|jamás|tampoco|ningun[oa]?|excepto|salvo|(?:cualquier[a-z ]{0,12}|tod[oa]s?) menos",
    "declining": (
        "no (?:(?:me|l[oa]s?|le) )?(?:quiero|quería|necesito|deseo|busco|interesa|pedí|he pedido|voy a"
        "|hace falta)|^(?:por favor )?no(?= (?:(?:me|l[oa]s?) )?[a-z]+(?:es|as|[aei]r)\\b)|en (?:vez"
        "|lugar) de|prefiero no"
    ),
    "undoing": (
        "(?:cancel|anul|quit|desactiv|elimin)(?:ar?|e|o|ación)(?:l[oa]|me)?|dar(?:me)? de baja|deshacer"
    ),
    "opposite": "des",
    "past": "intenté|iba a|ya (?:he|lo|la|pagué)",
    "reporting": "^(?:por qué|quién|(?:y )?si(?= [a-z]+o\\b))|h(?:e|as?|an)|fue|sin",
    "not_before": (
        "(?:no(?: es| era| quiero| puedo)?|ni|sin|espera|menos|excepto|salvo|en (?:vez|lugar) del?"
        "|(?:cualquier[a-z]*(?: [a-z]+)?|tod[oa]s?) menos)(?: +(?:el|la|los|las|a|al|en|para|mi))*"
    ),
    "not_after": "no(?: puedo| me (?:va|viene) bien)?(?= *(?:[,.;]|$))|está mal",
    "objecting": "espera|pero|sino|uy",
    "changing": "mejor|perdón|en realidad|quise decir|digo|que sean?|c[aá]mbia(?:r|l[oa])?",
    "mistake": "(?:está )?mal|incorrect[oa]|equivocad[oa]|error|otr[oa]",
    "own_mistake": "me (?:equivoqué|he equivocado)|puse|escribí|cambiar?|corregir",
    "i_meant": "en realidad|quise decir",
    "instead": "mejor|en su lugar|prefiero",
    "adding": "también|además|añad[ei]r?|agregar?|por cierto",
    # Sentences
    "joint": (
        "y (?:también|luego|después|además)|y(?! (?:medi[oa]|cuarto))|además|pero|sino|porque|por cierto"
    ),
    "listing": "y|e|\\+",
    "question": (
        "^(?:(?:y|pero|oye|hola) )*(?:qué(?! sean?\\b)|cuál(?:es)?|cuándo|cuánt[oa]s?|dónde|cómo|quién"
        "|por qué)|(?:saber|preguntar|dime) (?:si|qué|cuál|cuándo|cuánto|dónde|cómo)"
    ),
    "request": (
        "(?<!no )(?:quiero|quisiera|queremos|necesito|deseo|me gustaría|tengo que)|pued[eo]s?|podrías?"
        "|ayúdame|^(?:por favor )?(?:[a-z]{3,}[aei]r(?:me|l[oa])?|cancela|cambia|reserva|envía|dame|dime"
        "|muéstrame)"
    ),
    "for_a_price": "(?:cuánto )?(?:cuestan?|valen?)|precios?|costes?|costos?|tarifas?|gratis|barat[oa]s?",
    "for_a_time": "cuánto (?:tiempo|tardan?)|cuántos días",
    "time_span": "minutos|horas|días|semanas|meses",
    "for_a_way": "cómo(?: puedo| se)?",
    "for_a_figure": "^cuándo|cuánt[oa]s?",
    "for_a_fact": "^(?:dónde|adónde|cuál(?:es)?|quién|cómo|qué(?! tal)|en qué|a qué)",
    "second_thought": "primero|antes|aunque|sin embargo|solo|si|por qué",
    "follow_up": "^y(?: si| qué hay de)?",
    "it": "est[aeo]s?|[a-z]+al[oa]",
    "mine": "mis?|mío|nuestr[oa]",
    "function": (
        "a|al|con|de|del|el|ella|en|es|est[aeo]|está|ha|hay|he|hola|la|las|le|lo|los|me|mi|mis|necesito|nos"
        "|o|para|pero|por|favor|puede|puedo|que|quiero|quisiera|se|si|son|su|sus|te|tengo|tu|un|una|unos|y"
        "|ya|yo"
    ),
    "asking": (
        "gustaría|queremos|deseo|puedes|podrías?|ayuda|ayúdame|hacer|saber|también|ahora|solo|vale|mejor"
        "|otr[oa]"
    ),
    "interrogative": "qué|cuál(?:es)?|cuándo|cuánt[oa]s?|dónde|cómo|quién",
    "everyday": "algo|bien|decir|hacer|más|muy|no|pasa|poder|ser|tarda|tener|tiene|todo|usar|va|ver",
    # Small talk
    "greeting": "hola+|buen[oa]s(?: días| tardes| noches)?|buen día|cómo estás?|hay alguien(?: ahí)?",
    "thanks": (
        "(?:muchas |muchísimas |mil )?gracias(?: por (?:(?:tu|su|la) ayuda|todo))?|te lo agradezco|muy amable"
    ),
    "goodbye": "adiós|chao|chau|hasta (?:luego|pronto)|(?:eso )?es todo|nada más",
    "identity": (
        "(?:quién|qué) eres|cómo te llamas|eres (?:una? )?(?:(?:ro)?bot|persona|humano|máquina|ia)"
        "|qué (?:puedes|sabes) hacer|(?:necesito )?ayuda|menú"
    ),
    "banter": (
        "(?:j[ae]){2,}j?|es broma|entendido|entiendo|ya veo|cuéntame un chiste|eres (?:genial|el mejor)"
    ),
    "pleasantry": "vale|ok|bueno|perfecto|genial|(?:muy )?bien|no|por ahora",
    # Commands
    "cancel": "cancela(?:r|l[oa]|rl[oa])?|anula(?:r|l[oa])?|salir|parar|basta|no quiero (?:seguir|continuar)",
    "cancel_all": "cancelar? todo|empe(?:zar|cemos) de (?:nuevo|cero)|reiniciar",
    "cancel_verb": "cancela(?:r|l[oa]|rl[oa])?",
    "giving_up": "olvída(?:lo|te)?|déjalo|no importa",
    "dropping": "(?:ya )?no (?:quiero|necesito)",
    "lost_interest": "ya no(?: l[oa])?(?: quiero| necesito)?|(?:he cambiado|cambié) de (?:idea|opinión)",
    "retry": "reintenta(?:r|lo)?|(?:inténtalo|envíalo|prueba|intentar) (?:de nuevo|otra vez)",
    "skip": "saltar|omitir|paso|siguiente|prefiero no (?:decirlo|responder|contestar)|sin comentarios",
    "nothing": "ningun[oa]|nada|(?:me )?da igual|no tengo",
    "dont_know": (
        "no (?:lo )?(?:sé|recuerdo|encuentro)(?: todavía| aún)?|ni idea|no me acuerdo|no estoy segur[oa]"
    ),
    "wait": (
        "esper[ae]|(?:dame )?un (?:momento|momentito|segundo|minuto)|ahora vuelvo|(?:todavía|aún) no"
        "|déjame (?:ver|mirar|pensar|buscar)(?:l[oa])?"
    ),
    "repeat": "rep[ie]t[ei]r?(?:l[oa])?|otra vez|cómo|qué|qué (?:has dicho|dijiste)",
    "explain": (
        "(?:por|para) qué(?: (?:l[oa] )?(?:necesitas?|quieres?|preguntas?|pides?))?"
        "|qué (?:quieres decir|significa)|no (?:lo )?entiendo|por ejemplo"
        "|dónde (?:l[oa] )?(?:encuentro|veo)|cuáles son las opciones"
        "|(?:qué|cuáles) +(?:opciones )?(?:hay|tienes|tienen|tenéis)"
    ),
    "resume": "continu(?:ar|a|emos)|seguir|sigue|sigamos|volv(?:er|amos)|retomar|ya estoy",
    "handoff": f"(?:(?:hablar|pás[ae]me|pasarme|ponme) con )?(?:{_PERSON})",
    "none_of_these": "ningun[oa](?: de (?:es[oa]s|est[oa]s))?|otra cosa",
    "dont_ask": "sin (?:preguntar|confirmar)|no (?:me )?preguntes",
    "speak": "en|habl[ao]s?|hablar|hablemos|puedes?|podemos|respond[ae]r?|cambiar?|al?|prefiero",
    # Options
    "top": "arriba",
    "middle": "medio",
    "bottom": "últim[oa]|abajo",
    "from_the_end": "(?:por|desde) el final",
    "numbered": "número|opción",
    "wishing": (
        "(?:el|la|lo|los|las) (?:[a-z]+ )?(?:más|menos)"
        "|(?:más|menos) (?:barat|car|grande|pequeñ|de )[a-z0-9]*"
        "|mejor(?:es)?|mayor|menor|últim[oa]|mism[oa]s?|original|habitual|de siempre|predeterminad[oa]"
        "|cualquiera|cada|tod[oa]s?|amb[oa]s"
    ),
    "restricting": (
        "(?:solo|solamente|únicamente) (?:(?:quiero|necesito|cancelar|devolver|cambiar) ){0,2}"
        "(?:el|la|los|las|es[toa]+s?|un[oa]|dos|tres|cuatro|\\d{1,2})|parte del?|excepto|salvo"
        "|tod[oa]s? menos|no tod[oa]s?"
    ),
    "every": "tod[oa]s?",
    "both": "amb[oa]s|l[oa]s dos",
    "excepting": "menos|excepto|salvo",
    "others": "otr[oa]s?|demás|resto",
    "ending": "(?:que )?(?:termina|acaba)(?:d[oa])? en",
    "starting": "(?:que )?empieza (?:por|con)",
    "with_": "(?:con|quiero|añade|incluye)(?: el| la| una?)?",
    "without": "(?:sin|no quiero|quita)(?: el| la)?",
    # Free text
    "link": "es|sería|debe ser|a|por",
    "from_": "desde|del?",
    "to": "al?|hasta|hacia|para",
    "in_": "en|cerca de",
    "at": "en",
    "because": "porque|debido a|ya que",
    "send_to": "(?:envía|manda)(?:r|rl[oa]|l[oa])? a|vivo en|me (?:he mudado|mudé) a",
    "pay_to": "(?:(?<=\\d )|(?<=euros )|(?<=pesos )|(?<=dólares )|(?<=dinero ))(?:a|para)",
    "i_am": "me llamo|mi nombre es|a nombre de",
    "answer_opening": "es|soy|estoy|vivo|que sea|en|a|para|desde|cerca de",
    "answer_closing": f"{_COURTESY}|está bien",
    "evading": (
        "(?:te|le|se) (?:l[oa] )?(?:digo|diré|envío|mando|paso|aviso|dije)|^(?:luego|después|más tarde)"
        "|déjame|no (?:lo )?(?:sé|recuerdo)|ni idea|(?:todavía|aún) no$|(?:como|que|de) (?:antes|siempre)"
        "|ya sabes|prefiero no|no (?:te|le) importa|no quiero decir"
    ),
    "referring": (
        "mism[oa]|anterior|habitual|siempre|antes|otr[oa]|cualquiera?|nadie|ahí|allí|aquí|luego|después"
        "|^(?:la |el )?(?:casa|trabajo|oficina|mamá|papá)$"
    ),
    "sentence": "yo|me|mi|mis|te|tu|le|lo|se|su|es|son|está|estoy|era|tengo|voy|que|para|o|si",
    "address": (
        "(?:calle|avenida|av|avda|paseo|plaza|carrera|camino|carretera|ronda) (?:[a-z0-9]+ ){1,5}\\d+"
    ),
    "problem": (
        "rot[oa]s?|dañad[oa]s?|defectuos[oa]s?|falta|tarde|demasiado|equivocad[oa]"
        "|no (?:funciona|llegó|me gusta)|^(?:llegó|vino|está)|no para de|cada dos por tres"
    ),
    "which_thing": "urgente|cuanto antes|número es",
    "a_thing": "(?:el|la|los|las|mis?|amb[oa]s) [a-z]+",
    "title": "sra?|dra?|sta",
    "particle": "de|del|la|las|los|y",
    # Numbers and dates
    "minus": "menos",
    "point": "coma|punto",
    "half": "medi[oa]",
    "plus": "y",
    "not_a_number": "ten|(?:al|lo) menos",
    "maybe_one": "una?",
    "counters": "unidad(?:es)?|piezas?",
    "measures": "(?:segundo|minuto|hora|día|noche|semana|año)s?|mes(?:es)?|veces|por ciento|%",
    "out_of": "de|sobre",
    "date_link": "a|al|el|la|las|de|del|para",
    # Figures in a model's answer
    "added_to": "más",
    "less": "menos",
    "multiplied_by": "multiplicado por",
    "divided_by": "dividido (?:entre|por)",
    "equals": "es igual a",
    "up_to": "a|o",
    # Telling languages apart
    "marks": (
        "quiero|quisiera|necesito|puedo|puedes?|tengo|gustaría|es|está|estoy|hay|mi|mis|que|cuál|cuándo"
        "|cuánto|dónde|cómo|por|para|favor|gracias|una?|el|pero|más|sí"
    ),
    "borrowed": "ok|okay",
}
