"""English words by role."""

_PERSON = (
    "(?:(?:an?|the|your) )?(?:real |live |actual |human )?(?:human(?: being)?|person|agent|operator"
    "|representative|rep|someone|somebody|manager|supervisor|customer service"
    "|(?:customer )?support)(?: agent)?"
)
_GOOD = "(?:correct|right|fine|good|great|perfect|ok|okay|better|nice)"
_NOT = "(?:do|does|did|is|are|was|were|has|have|had|ca|wo|would|could|should)n'?t"
_LOOK = "(?:check|look|find|see|think)(?:ing)?(?: (?:it|that|up|for|about|over))*"

_COURTESY = (
    "please|pls|plz|(?:and )?thanks?(?: you)?(?: (?:so|very) much| a lot)?|thx|ty|cheers|then|now|🙏|🙂|😊"
)

WORDS = {
    # Fillers
    "courtesy": _COURTESY,
    "polite": "sorry|oh|ah|well|just|and|actually|um+|uh+|er+|hm+|so|hey|hi|hello",
    "around_command": (
        "ok|okay|alright|really|(?:for|right) now|for me|(?:can|could|may|would|will) (?:i|you|we)"
        "|i (?:want|need|would like|wanna)(?: to)?|i'?d (?:like|rather)(?: to)?|let'?s|let me"
    ),
    "lead": (
        "(?:i|we)(?:'?d| would)? (?:like|prefer|want|need|choose|pick)"
        "|(?:i|we)(?:'ll| will| can(?= do))(?: have| do| be)?|let'?s(?: do| say)?|go (?:with|for)"
        "|use|try|take|give me"
        "|(?:send|move|set)(?: it)?|(?:it|that|this|here|there)(?:'?s| is| are|(?:'ll| would| will) be)"
        "|here it is|we(?:'re| are)|(?<=. )(?:is|are|(?:would|will) be)|the|an?|my|our|new(?= [a-z])|on|at"
        "|for|in|to|with|from|of|exactly|only|also|number|x|ok|okay|yes|yeah|yep|sure|fine"
    ),
    "tail": (
        f"(?:(?:is|are|would be|will be|sounds?) )?(?:{_GOOD}|best)|works|will do|for (?:me|us|now)|instead"
        "|only|too|as well|ones?|it is|x"
    ),
    "offering": "how about|(?:can|could|may) (?:i|we|you)(?: do| have| get)?|ok|okay|all ?right|possible",
    "pointing": "this|that|these|those|ones?|thing|option|(?:that|which) (?:has|is)|about|of them",
    # Yes and no
    "yes": (
        "y|ye[sap]+|yeah|yup|yah|aye|ok|okay|okey|k|kk|sure(?: thing)?|for sure|correct|^right|all? ?right"
        "|true|(?:i )?(?:confirm|agree|accept|approve)e?d?|absolutely|definitely|certainly|exactly|indeed"
        "|of course|go ahead|go for it|(?:let'?s )?do (?:it|that|this|so)|please do|proceed|submit(?: it)?"
        "|no problem|fine|good|great|perfect|all good|that'?s it|i'?m sure|👍|👌|✅"
        "|(?:that|this|it|everything|all)(?:'?s| is| would be| will be|'d be) (?:all "
        f"|just )?{_GOOD}(?: (?:with|by|for) me)?|(?:(?:that|this|it|all|everything) )?(?:sounds?|looks?"
        f"|seems) {_GOOD}(?: to me)?|(?:that|this|it) (?:works|(?:will|would) (?:work|do))(?: for me)?"
        "|works for me"
    ),
    "no": (
        "n|no+|nope|nah|no way|false|not (?:really|quite|at all|(?:right )?now)|no need|i'?d rather not|👎|❌"
        "|(?:absolutely|definitely|of course) not|i (?:disagree|decline)|decline"
        "|(?:(?:that|this|it)(?:'?s| is) )?(?:wrong|incorrect|not (?:right|correct|ok|okay|it))"
        "|(?:i )?(?:do not|don'?t)(?: (?:do|want|need|submit|confirm)(?: (?:it|that|this|to|one))?)?"
    ),
    "short_yes": "i (?:do|am|would|have|will|did)|it (?:is|does|was)|please",
    "confirming": "confirm(?:ed)?|approved?|submit",
    "acknowledging": "ok|okay|okey|k|kk|all? ?right|fine|good|great|perfect|👍|👌",
    "inviting": (
        "reply|respond|answer|say|text (?:us|back)|let (?:me|us) know|tell (?:me|us)|shall (?:i|we)"
        "|(?:if|should|unless) you|want|wish|you(?:'d| would)? like|(?:i|we) (?:can|could)"
        "|interested|offer|accept|agree|opt in"
    ),
    "condition": (
        "^(?:(?:but|only|just|and) )*(?:if(?! possible| you (?:could|can|would)$)|unless|provided"
        "|providing|assuming|(?:as|so) long as|on (?:the |one )?condition"
        "|(?:once|after)(?! (?:that|this|it)(?:$| one$|(?: ?'?s| is) (?:done|complete|finished|sorted))))"
    ),
    "reserving": "but|however|leave|leaving|keep|keeping|drop|skip|remove|minus|without|forget",
    "hedge": (
        "i (?:guess|suppose|think so)|maybe|perhaps|probably|possibly|not (?:so |too |really )?sure|unsure"
        "|i don'?t know|dunno|idk|(?:kind|sort) of|if you say so|whatever|let me think|later|hm+|um+|not yet"
    ),
    "restating": "it|that|this|them|the|my|an?|and|i want(?: to)?",
    "approving": "y|yes(?: please)?|true|ok|okay|sure|go ahead|approved?|allow|confirm",
    "sending_again": "(?:run it|send it|try) again|retry",
    # Denying and correcting
    "denial": f"no|not|never|cannot|{_NOT}|neither|except|other than|any[a-z ]{{0,12}} but",
    "no_denial": "no(?= \\d)",
    "declining": (
        f"(?:{_NOT}|not|never|no longer) (?:[a-z]+ly |even )?(?:want|wanna|need|wish|meant?|ask|look|try"
        "|interested|going|plan|like|say|said|here|after|about)(?:s|ed|ing)?"
        "|^(?:(?:please|pls|just|so|actually|wait) )*(?:do ?n[o']?t|never|not|no(?= [a-z]))"
        "|rather (?:not|than)|not to|no need|instead of|never ?mind|won'?t be|shouldn'?t|refuse to"
    ),
    "undoing": (
        "(?:cancel+|stop+|remov|revers|terminat|disabl|deactivat|delet)(?:e|ed|ing|ation)?|turn off"
        "|get rid of|undo|unsubscribe"
    ),
    "opposite": "un|de|dis",
    "past": "wanted|tried|was going to|had to|used to|already",
    "reporting": (
        "why|who(?! [a-z]+ (?:i|we)\\b)|(?:what )?if|should(?= (?:i|we)\\b)|did|^have|was|been|without"
        "|(?:i|you|we)(?= [a-z]+[^e]ed\\b)"
    ),
    "not_before": (
        "(?:no|not|nor|never|wrong|wait|isn'?t|wasn'?t|instead of|(?:rather|other) than|except(?: for)?"
        "|without|apart from|(?:all|every[a-z]*|any[a-z]*)(?: [a-z]+){0,2} but"
        "|(?:i )?(?:don'?t|do not|didn'?t|can'?t) (?:want|need|mean|use|do|make))(?: +(?:the|a|an|on|at|to"
        "|in|from|near|for|my|number))*"
    ),
    "not_after": "(?:is|was) (?:wrong|a mistake|a typo|no good)|(?:doesn'?t|does not|won'?t) work",
    "retracting": "no|wait|no wait",
    "objecting": (
        "nope|wait|hang on|oops|but|never ?mind"
        "|no (?:wait|sorry|actually|it(?:'?s| is)|make (?:it|that)|i (?:want|need|meant?))"
    ),
    "changing": (
        "actually|sorry|i meant?|instead|make (?:it|that)|(?:change|switch|update)(?: it| that)?|correction"
        "|(?:it )?should be"
    ),
    "mistake": "wrong|incorrect|mistake|typo|(?:not|isn'?t) (?:right|correct)|different|another",
    "own_mistake": "i (?:gave(?: you)?|typed|mistyped|entered|put|picked|chose)|change|edit|fix|update",
    "i_meant": "actually|i meant?",
    "instead": "instead|(?:i'?d|would) rather|make it|switch to|change (?:it |that )?to",
    "adding": "too|also|as well|another|add|by the way|btw",
    # Sentences
    "joint": "and (?:also|then)|and|also|then|but|plus|because|cause|since|by the way|btw|after that",
    "listing": "and|plus|as well as|\\+",
    "question": (
        "^(?:(?:so|and|but|also|ok|okay|hey|wait|btw|actually|first) )*(?:(?:what|where|when|who|how|why)"
        "(?:'?s)?|which|(?:is|are|was|were|do|does|did|can|could|will|would|shall|should|has|have)(?:n'?t)?"
        " (?:i|you|u|we|it|my|the|there|they|this|that|your|[a-z]*\\d+))"
        "|(?:ask|know|wondering|tell me|check|see) (?:about|what|where|when|who|how|why|if|whether)"
    ),
    "request": (
        "(?:i|we) (?:also |just |really |still |first )?(?:want|need|wanna|would like|have to)"
        "|(?:i|we)'?d (?:also )?(?:like|rather)|(?:can|could|would|will) (?:you|u|i)|help me|let'?s|instead"
        "|^(?:(?:please|pls|just|now|first|also|actually|and|then|wait|ok|oh) )*(?:track|check|cancel|change"
        "|update|book|reserve|show|find|get|give|send|make|open|close|look|tell|pay|buy|start|set|add|remove"
        "|report|(?:re)?schedule|renew|transfer|return|switch)"
    ),
    "for_a_price": (
        "how much (?:is|are|was|does|do|will|would|for|per|to)|costs?|prices?|pricing|fees?|charges?|free"
        "|cheap(?:er|est)?|expensive"
    ),
    "for_a_time": "how (?:long|soon|fast|quickly|many (?:hours|days|weeks|months))",
    "time_span": "(?:minute|hour|day|week|month)s|(?:an?|one) (?:working |business )?(?:hour|day|week|month)",
    "for_a_way": "how (?:to|do i|do you|can i|would i|should i)",
    "for_a_figure": "^when|how (?:long|soon|many|much)",
    "for_a_fact": "^(?:so )?(?:when|where|which|who|what(?! (?:about|if))|how(?! (?:about|come)))",
    "second_thought": "first|before|beforehand|though|although|however|only|if|unless|why",
    "follow_up": "^(?:(?:and|ok|okay|so|but) )*(?:(?:what|how) about|what if)|^and|^(?:is it the )?same for",
    "it": "it|its|this|these|they",
    "mine": "my|mine|our",
    "function": (
        "a|about|am|an|and|any|are|as|at|be|been|but|by|can|could|did|do|does|for|from|get|had|has|have|hello"
        "|hey|hi|i|i'?d|if|i'?m|in|is|it|it'?s|i'?ve|just|know|like|me|my|need|of|on|or|our|please|should|so"
        "|some|tell|that|the|there|this|to|us|want|was|we|were|will|with|would|you|your"
    ),
    "asking": (
        "i'll|mine|u|that'?s|these|those|them|one|may|wanna|help|go|ahead|let'?s|let|make|also|too|first|ok"
        "|okay|yes|yeah|instead|only|really|again|another|possible|asap|quickly|ask|wondering|btw|way|wait"
        "|kindly|give|right now|currently|(?<=[a-z])'s"
    ),
    "interrogative": "what'?s?|which|who|when|where|why|how",
    "everyday": (
        "(?:able|actually|again|allow|already|also|anything|ask|back|before|between|bring|buy|come|curious|else|even"
        "|ever|exactly|expect|find|give|go|good|happen|here|hm+|keep|kind|let|long|look|lot|make|many|may"
        "|maybe|mean|might|more|much|must|normally|not|now|oh|ok|okay|one|out|paid|pay|possible|put|question"
        "|quick|really|right|roughly|say|see|something|soon|sorry|still|sure|take|than|thank|them|then|they"
        "|thing|think|typically|uh|um|until|up|use|usually|wait|way|well|wonder|work|yeah|yet)(?:e?[sd]|ing)?"
    ),
    # Small talk
    "greeting": (
        "(?:hi+|hello+|hey+|hiya|howdy|yo|greetings)(?: there| again)?|good (?:morning|afternoon|evening|day)"
        "|(?:is )?any(?:one|body) (?:there|here)|are you (?:still )?there|how are you(?: doing| today)?"
        "|how'?s it going|what'?s up"
    ),
    "thanks": (
        "(?:many )?thanks?(?: you| u)?(?: (?:so|very) much| a (?:lot|million|bunch)| again| anyway)?"
        "(?: for (?:(?:all )?(?:your|the) (?:help|time|info(?:rmation)?)|that|everything|helping(?: me)?))?"
        "|thx|thanx|ty|cheers|(?:i |much )?(?:really )?appreciated?(?: it| that| your help)?"
        "|(?:you(?:'ve| have)? been|that(?:'s| was| is)) (?:very |so |really )?helpful"
    ),
    "goodbye": (
        "(?:good ?)?bye(?: bye)?|see (?:you|ya)(?: later| soon)?|good ?night|take care|i'?m (?:done|all set)"
        "|have a (?:good|nice|great) (?:day|one|night)|nothing (?:else|more|further)"
        "|(?:that|it)(?:'?s| is| will be|'ll be| would be) (?:all|everything|it(?= for))(?: i need(?:ed)?)?"
        "|i (?:don'?t|do not) need any(?:thing else|thing more| more help| further help)"
    ),
    "identity": (
        "(?:who|what) are (?:you|u)|who (?:is this|am i (?:talking|speaking) (?:to|with))|menu"
        "|what(?:'?s| is) your name|what (?:else )?can (?:you|u) (?:do|help(?: me)? with)(?: for me)?"
        "|(?:(?:are (?:you|u)|is this|am i (?:talking|speaking) (?:to|with))"
        "|(?<=[a-z] )or) (?:an? )?(?:real )?(?:(?:ro|chat)?bot|human|person|ai|machine|real)"
        "|(?:(?:how )?can you |i need (?:some )?)?help(?: me)?"
    ),
    "banter": (
        "(?:ha|he){2,}h?|lol|lmao|wow|oops|cool|nice|awesome|good (?:job|bot)|well done|i see|got it"
        "|understood|(?:i'?m )?(?:just|only) (?:kidding|joking)|i (?:love|like) you|how old are you"
        "|you(?:'re| are) (?:so |very |really |pretty )?(?:funny|great|the best|smart|awesome"
        "|nice|kind|useless)(?: for a (?:ro)?bot)?|(?:(?:can|do) you )?(?:tell(?: me)?|know) (?:a|any"
        "|another) jokes?|sing (?:me )?a song"
    ),
    "pleasantry": "ok|okay|great|perfect|good|alright|by the way|btw|no|nope|for (?:now|today)|right now",
    # Commands
    "cancel": (
        "(?:cancel|stop|abort|quit|exit|drop|scrap|scratch)(?: (?:it|that|this)| (?:this|the|my) request)?"
        "|i (?:don'?t|do not|no longer) want to (?:continue|do (?:this|that|it)|go on|proceed)(?: any ?more)?"
    ),
    "cancel_all": (
        "(?:cancel|stop|forget|drop) (?:everything|(?:it |them )?all|both)|start (?:over|again)"
        "|re(?:set|start)"
    ),
    "cancel_verb": "cancel",
    "giving_up": (
        "(?:(?:no )?never ?mind|forget(?: about)?|scrap|scratch)(?: it| that| this)?"
        "|nvm|leave it|don'?t bother"
        "|i give up"
    ),
    "dropping": "(?:don'?t|do not|no longer) (?:want|need)|no need (?:for|to)",
    "lost_interest": (
        "i(?:'ve| have)? changed my mind|i (?:don'?t|do not) (?:want|need) (?:it|this|that|to)(?: any ?more)?"
        "|(?:not )?any ?more|no need|no thanks"
    ),
    "retry": "retry|resend|(?:try|send|submit|do)(?: it| that)? (?:again|once more|one more time)",
    "skip": (
        "skip(?: (?:it|that|this|the)(?: one| question| step| part)?)?|pass|next(?: question)?|move on"
        "|no comment|n a|leave (?:it|that) (?:blank|empty|out)"
        "|(?:(?:i'?d |i would |i )?(?:rather|prefer) not(?: to)?|i (?:don'?t|do not) want to(?= [sat]))"
        "(?: (?:say|answer|tell you|share)(?: it| that)?)?"
    ),
    "nothing": (
        "none|nothing(?: else| to add| special)?|not (?:needed|necessary)|(?:it )?doesn'?t matter|whatever"
        "|i don'?t (?:care|mind|have (?:one|any))|no preference"
    ),
    "dont_know": (
        "(?:i )?(?:do not|don'?t|can'?t|cannot) (?:know|remember|recall|find|have)(?: it| that)?(?: yet)?"
        "|i (?:forgot|forget|lost)(?: it)?|no idea|dunno|idk|(?:i'?m )?not sure(?: yet)?"
    ),
    "wait": (
        "wait|(?:hold|hang) on|bear with me|brb|(?:i'?ll )?be right back|not yet"
        "|(?:give me |gimme )?(?:a|one|1|two|2|a few) (?:sec|second|moment|min|minute|mo|bit)s?"
        f"|(?:while i|let me|lemme|i'?ll|i (?:need|have) to|i'?m) (?:go (?:and )?)?{_LOOK}"
    ),
    "repeat": (
        "(?:say|repeat) (?:that|it|this|the question)(?: again)?|repeat|(?:say |come )?again|one more time"
        "|pardon(?: me)?|what|huh|what (?:did you (?:just )?(?:say|ask)|was (?:that|the question))"
        "|i (?:didn'?t|did not) (?:catch|hear|get|see) (?:that|it|you)"
    ),
    "explain": (
        "why|how come|what for|what do you mean(?: by)?|what does (?:that|this|it) mean|explain|such as"
        "|i (?:don'?t|do not) (?:understand|get it)|like what|for example"
        "|(?:why )?is that (?:necessary|needed)"
        "|(?:why|what) (?:do|would|are) you (?:even )?(?:need|want|ask|asking)"
        "|do (?:you really need|i have to)|(?:where|how) (?:do|can) i (?:find|get|see)|what format"
        "|(?:(?:what|which)(?: are)?|show|list)(?: me)?(?: the| my)? (?:options|choices)|options"
        "|(?:what|which) +(?:else |kinds |ones )?(?:are there|(?:are|is) available|do you (?:have|offer"
        "|accept)|can i (?:choose|pick|have|use))"
    ),
    "resume": (
        "continue|resume|(?:carry|go) on|keep going|(?:go |get |going )?back|return to|finish|where were we"
        "|i'?m back|(?:i'?m )?ready"
    ),
    "handoff": (
        f"(?:(?:talk|speak|chat) (?:to|with) |(?:transfer|connect|put|pass) me (?:through )?(?:to|with) "
        f"|(?:get|give) me )?{_PERSON}|(?:transfer|escalate) (?:me|this)"
    ),
    "none_of_these": "(?:none|neither)(?: of (?:these|those|them|the above)| one)?|something else",
    "dont_ask": "(?:don'?t|do not|no need to|without|stop) (?:bother )?(?:ask|confirm|check)[a-z]*",
    "speak": "can|could|do|you|we|i|speak|talk|reply|answer|switch|use|in|to|let'?s|continue|write",
    # Options
    "top": "top|former",
    "middle": "middle",
    "bottom": "last|final|bottom|latter",
    "from_the_end": "(?:to |from )?(?:the )?last|from the (?:end|bottom)",
    "numbered": "number|option|choice|no\\.",
    "wishing": (
        "most|least|(?!(?:requ|inter|sugg|hon|inv|dig|cont|prot|harv|for)est)[a-z]{3,}est|best|worst"
        "|(?:cheap|pric[ie]+|dear|bigg|larg|small|light|heavi|long|short|fast|quick|low|high|new|old|earli)er"
        "|(?:more|less|under|over|below|above) (?:than )?\\$? ?\\d+|(?:more|less) [a-z]+ one|expensive|cheap"
        "|same|original|usual|default|paid with|whichever|any (?:one|of)|each|every(?:thing)?|all|both"
        "|something (?:for|that|with|in)"
    ),
    "restricting": (
        "(?:just|only) (?:(?:want|need|like|to|cancel|return|refund|exchange|change|send|back|for) ){0,4}"
        "(?:the(?! (?:same|way|whole|entire))|these|those|some|part|two|three|four|five|\\d{1,2}"
        "|one(?= [a-z]))|only (?:my|this|that)|part of|(?:some|half) of (?:it|them|the|my)|except|apart from"
        "|(?:all|everything) but|not (?:all|everything|the (?:whole|entire|rest|others?))"
        "|keep(?:ing)? the (?:rest|others?)(?![a-z ]{0,20} the same)|(?<=[a-z] )only$"
    ),
    "every": "all|every(?:thing)?|each",
    "both": "both",
    "excepting": "but|except|apart from|other than",
    "others": "other|rest|else",
    "ending": "(?:that )?end(?:ing|s)(?: in| with)?",
    "starting": "(?:that )?(?:start|beginn?)(?:ing|s) with",
    "with_": "(?:with|add|includ(?:e|ing)|(?:i|we)(?:'?d)? (?:want|need|like))(?: an?| the)?",
    "without": "(?:without|no|remove|(?:i |we )?(?:don'?t|do not) (?:want|need))(?: an?| the| any)?",
    # Free text
    "link": "is(?: now| actually)?|(?:should|will) be|to|as",
    "owner": "(?:of|for|on)(?: (?:my|the|this|that))?(?: [a-z]+)?(?: [a-z]*\\d[a-z\\d-]*)?",
    "from_": "from|leaving|departing",
    "to": "to|into|until|till|through",
    "in_": "in|near|around|close to",
    "at": "at",
    "because": "because(?: of)?|cause|due to",
    "send_to": "(?:send|ship|deliver)(?: it| them| this)? to|i live at|i(?:'ve)? moved to",
    "pay_to": "(?:(?<=\\d )|(?<=dollars )|(?<=bucks )|(?<=euros )|(?<=pounds )|(?<=money ))to",
    "i_am": "my name(?:'s| is)|call me|under(?: the name(?: of)?)?",
    "answer_opening": (
        "it'?s|it is|that'?s|this is|i'?m|i am|i live|somewhere|make it|use|try|to|for|in|at|from|near|around"
        "|close to|called"
    ),
    "answer_closing": f"{_COURTESY}|instead|will do|(?:is|would be) (?:fine|great|best)",
    "evading": (
        "(?:i|we)(?:'?ll| will| can) (?:tell|say|send|give|let|get back|check|ask|find|look|explain|think)"
        "|^(?:maybe )?later|^not (?:now|yet)|(?:don'?t|do not) (?:know|remember)|not sure|no idea|let me"
        "|same as (?:before|last|usual|above)|as (?:before|usual|above|i said)|see above|told you|you know"
        "|rather not|your business|(?:not|won'?t|don'?t want to|can'?t) (?:tell|say)(?:ing)?"
    ),
    "referring": (
        "same|usual|previous|default|current|other|one$|[a-z]+self|(?:any|some|no)(?:one|body|where)|later|soon"
        "|^(?:the )?(?:home|work|office|mum|mom|dad|wife|husband|boss)$|on file|unknown|tbd|tbc"
    ),
    "sentence": (
        "i|i'?(?:d|m|ll|ve)|me|my|we|our|you|your|he|him|his|she|her|they|them|their|it|it'?s|this|that|there"
        "|here|is|are|was|were|have|has|in|at|to|from|for|with|as|or|if"
    ),
    "address": (
        "\\d+[a-z]? (?:(?!(?:at|to|in|on|for|from|the|an?) )[a-z0-9']+ ){1,4}(?:street|st|road|rd|avenue|ave"
        "|lane|ln|drive|dr|way|boulevard|blvd|court|place|square|close|terrace)"
    ),
    "problem": (
        "broken?|damaged|defective|faulty|missing|wrong|late|too [a-z]+|changed my mind|(?:does|did|wo)n'?t"
        "|^(?:it|they|(?:the|my|our)(?: [a-z]+){1,2}) (?:is|are|was|were|has|have|came|arrived|keeps|got)"
        "|^it'?s [a-z]+|^not (?:happy|as|what|working)"
    ),
    "which_thing": (
        "the (?:[a-z]+ )?one|(?:number|id) (?:is|was)"
        "|^it(?:'?s| is| was) (?:order|number|for|from|[a-z]*\\d+)|urgent|hurry|as soon as"
        "|(?:bought|ordered|placed|from)[a-z0-9 ]{0,15} (?:yesterday|today|ago|week)$"
    ),
    "a_thing": "(?:the|my|both|these|those|all) [a-z]+",
    "title": "st|mt|ft|dr|mrs?|ms",
    "particle": "of|on|upon|the|and|de|del|la|van|von",
    # Numbers and dates
    "minus": "minus|negative",
    "point": "point",
    "half": "half",
    "plus": "and",
    "a": "an?",
    "not_a_number": (
        "(?:(?:the|an?)(?: [a-z]+)?|this|that|which|another|any|no) one(?![ -](?:hund|thou|mill|and a))|once"
    ),
    "maybe_one": "one",
    "counters": "items?|pieces?|pcs|units?|copies|of them",
    "measures": "(?:second|sec|minute|min|hour|day|night|week|month|year|time)s?|percent|%",
    "out_of": "out of",
    "date_link": "at|on|of|the|for",
    # Figures in a model's answer
    "added_to": "plus",
    "less": "minus|less",
    "multiplied_by": "times|multiplied by",
    "divided_by": "divided by",
    "equals": "equals|makes",
    "up_to": "to|or",
    "before_a_unit": "working|business|calendar|full|more|of",
    "lasting": "takes?|taking|lasts?|within|in|after|for|about|around|up to",
    # Telling languages apart
    "marks": (
        "i|i'(?:d|m|ll|ve)|my|you|your|we|it|it's|this|that|the|is|are|were|do|does|did|don't|doesn't"
        "|didn't|not|can|could|would|have|want|need|what|what's|where|where's|when|who|how|why|which|to|for"
        "|too|never|cancel|change|check|please"
    ),
}
