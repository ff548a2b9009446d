"""Messages that need no skill. A skill is suggested only if the message is more like it than like these."""

# The parts of a program that a small edit names.
CODE_WORDS = """
    argument block bracket branch button class column comment constant docstring field flag footer function header
    helper import inline label line list loop method modal null parameter regex rename return sidebar string struct
    enum tooltip type typo undefined variable
    """

COMMONPLACE = """
hello, how is it going?
thank you very much, great job
yes, carry on with that
no, that is not what I asked for
it still does not work
sorry, I have to leave for a while
I am exhausted, it has been a long week
haha, very good
what do you think we should do?
tell me more about that
have you finished?
please check it once more
go back to the previous version
make the answer briefer
I spoke to a colleague about it yesterday
my family is coming over this evening
what is the biggest city in Canada?
who invented the telephone, and when?
how do I cook rice?
add a field to this class
add a new column to the table
rename this variable
remove that line of code
change the value of this setting to 10
set the default to true
this function should return a number
add a parameter to the method
move this code into its own function
why is this value null?
what does this line of code do?
fix the spelling of this label
change the text on the button
make the heading bold and move it to the right
show a message when the list is empty
sort these items by date
filter out the blank entries
catch the exception and log it
add an if statement to check the input
fix the import at the top of the file
the loop has an off-by-one mistake
format the number as a string
update the test to match
add a comment above this block
look at the file and tell me what is in it
either way is fine by me, so choose whichever you prefer
my boss said we can leave it until next week
okay, thanks, please go on
gracias, muito bom, merci, danke
the parameters are in the wrong order
put this helper in another module
change the name of this field to something clearer
replace this word with another one everywhere
make this property optional
delete the unused code
store this value as an integer
add an entry to this list
raise the limit from 10 to 100
make the delay shorter, about two seconds
where is this setting defined?
write the error to the log too
add another option to the enum
add an attribute to the data model
strip the extra character from the end of the text
use camel case for the identifiers
do nothing when the value is missing
run it and see whether it passes
all the checks pass now
I will try it myself and get back to you
get rid of the old script
call it something different
write me a funny poem
""".strip().split("\n")
