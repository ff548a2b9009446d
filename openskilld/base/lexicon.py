"""What is known of language before any skill has been seen."""

# ruff: noqa: SIM905

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are aren as at be because been before being both but by can cannot could
    couldn d did didn do does doesn doing don each either else for from had has hasn have haven having he her here hers
    him his how i if in into is isn it its itself just ll m may me might mine more most much must my myself no nor not
    of on once only onto or other our ours please re s shall she should shouldn so some such t than that the their
    theirs them then there these they this those through to too until upon us ve very via was wasn we were weren what
    when where whether which while who whom whose why will with within without won would wouldn you your yours
    """.split()
)

# Words of conversation and of any task at all. A small library cannot show that they are common, and in a large one
# they are rare in descriptions without being telling.
PLAIN_WORDS = """
    able above accept actual actually add afternoon ago agree ahead allow almost alone along already alright always
    amount another answer anyone anything anyway appear apply around ask assume available away awesome back bad based
    become begin behind believe below best better between big bigger bit blank bottom break bring broken build bye call
    came care carry case cause certain change check cheers choose clean clear close come complete contain continue cool
    copy correct couple create current currently day decide delete describe detail different directory done down during
    earlier early easy eight empty end enough ensure entire error even evening ever every everyone everything exact
    exactly example except exist expect explain fail false far fast faster feel few file fill final find fine finish
    first five fix folder follow found four friend full fun function funny further gave get give given glad go goes
    going gone good goodbye got great guess guy half hand happen happy hard hear hello help hey hi high hmm hold home
    hope hour however huge idea important include input inside instead issue item job keep kind knew know large last
    late later least leave left less let life like line list little live lol long longer look lot love low lower made
    main make many matter maybe mean meant mention mind minute miss mistake moment month morning move name near need
    never new next nice night nine none nope normal note nothing notice now number off often oh ok okay old one oops
    open option order otherwise out output outside over own part pass past people perfect perhaps person pick piece
    place point possible prefer pretty previous print probably problem proceed produce project proper provide put
    question quick quickly quite rather read ready real really reason remain remember remove rename replace reply
    require rest result return right root run said same save saw say second see seem seen send sense set seven several
    short shorter show side simple simply since single six skill skip slow small smaller someone something sometimes
    soon sorry sound specific start stay step still stop stuff suppose sure take talk task tell ten thank thing think
    third though thought three thx time tired tmp today together told tomorrow tonight took top total touch true try
    turn two under understand undo unless up update use useful user usual value version wait walk want way week weekend
    welcome well went whatever whole wish wonder word work worse wow write written wrong wrote yeah year yep yes
    yesterday yet
    你好 您好 谢谢 多谢 好的 继续 帮我 请问 请帮 一下 一个 这个 那个 什么 怎么 么样 如何 可以 需要 我想 我要 我的
    我们 今天 明天 现在 没有 不是 是的 一次 使用 用户 进行 问题 再见 做个 我做 辛苦 为什 知道 时候
    あり りが がと とう うご ござ ざい いま ます です して くだ ださ さい こん んに にち ちは する した この その
    を使 お願 願い 안녕 녕하 하세 세요 감사 사합 합니 니다 해줘 주세 해주 어줘 사용
    gracias hola favor por para que los las una con del obrigado ola pode uma com nao merci bonjour les des une pour
    danke bitte hallo der die das und ist ein eine
    de da dos em um o e la el le un en du et y mi se zu den von mit
    """

# Spellings of one thing, mostly file types. Each stands in for the others at a discount.
ALIASES = """
    ppt pptx powerpoint, xls xlsx excel, docx msword, yml yaml, jpg jpeg, md markdown, py python, js javascript,
    ts typescript, rs rust, rb ruby, kt kotlin, sh bash, tex latex, tf terraform, ipynb jupyter, dcm dicom,
    k8s kubernetes, postgres postgresql, mongo mongodb, db database, repo repository, a11y accessibility,
    i18n internationalization, pr prs, vm vms
    """
