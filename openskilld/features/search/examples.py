"""Model-written messages, from which `need` learns. None is in benchmarks/messages, which measures the result."""

# Small talk, general knowledge, and small edits to code, many of which name some skill's subject in passing.
NEED_NO_SKILL = """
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
hey, I'm back
many thanks, that did the trick
brilliant, carry on
nope, not that one either
hang on a minute
I changed my mind, leave it as it was
that looks wrong to me
could you go over that again more slowly?
okay, I trust you on this
did you actually run it?
you missed one
do the same for the other two
we already talked about this
sorry for the confusion, my fault
I need to head out, we can finish tomorrow morning
wow, that was quick
which of these would you go for?
stop there and tell me what you have so far
it works now, I had forgotten to restart it
I'm not sure I like it, but let's keep it for now and see
please don't apologise, just fix it
where did you put the result?
nice work on the website yesterday, everyone liked it
the demo went well and the client was happy
I just had a huge lunch and can barely think
it has been snowing here since this morning
my dog is asleep on my feet
we went hiking at the weekend and my legs still hurt
my son has a football match tonight
I have a dentist appointment at four
just got back from holiday in Greece
the builders next door are so loud today
I stayed up too late watching a series
I'm making pasta while this runs
my phone died, so I missed your answer
do you have a favourite book?
are you a real person?
how many legs does a spider have?
when did the second world war end?
what is the square root of 144?
what language do they speak in Brazil?
how many kilometres is ten miles?
how do you spell necessary?
what is another word for happy?
why do cats purr?
how do I get rid of weeds in the lawn?
how long does cooked fish keep in the fridge?
who sang that song about a yellow submarine?
tell me a riddle
what does this abbreviation stand for?
add a rating field to the movie model
add a due date column to the loans table
give the Vehicle class a mileage attribute
add an archived value to the status enum
remove the fax number from the contact form
rename getBooking to fetchBooking
rename the campaign variable to promo
call that folder assets instead of images
the salary should be a decimal, not an int
make the shipping address optional
the patient id should be unique
default the language to English
set the maximum upload size to 5 MB
change the tax from 19 to 20 percent
change the font size to 14
make the chart's line green
centre the logo in the navbar
add some padding around the video thumbnail
the search box overlaps the menu
move the share icon to the left
hide the price when it is zero
the checkout button should say Pay now
change the page title to Dashboard
fix the typo in the welcome email
the word receive is misspelt in the readme
show the author's name under each post
display the distance in kilometres
sort the contacts by last name
reverse the order of the messages
only show the first five photos
filter out the cancelled subscriptions
skip the header row of the csv
return None when the customer is missing
throw if the token is empty
check that the quantity is positive
guard against dividing by zero in the average
log the response status before returning
take out the debug prints
add a todo about the refund case
delete the unused audio helper
move the currency formatter to its own file
extract the email check into a function
merge these two conditions
turn this into a list comprehension
use const instead of let here
use an arrow function for the click handler
await the database call on line 30
you forgot to close the file
there is a semicolon missing
fix the indentation in this block
add types to the arguments of send_report
make the balance method private
pass the user id to the analytics call
swap latitude and longitude in that call
the index should start at zero
that should be greater than or equal
the condition is backwards
the cart total is one cent off
the date is printed with the month first
why does get_forecast return an empty string?
why is this test skipped?
what is the second argument for?
what type does this return?
which file has the login handler?
where do we call update_inventory?
is this variable used anywhere?
show me lines 20 to 40 of the server file
what is the difference between let and var?
how do I get the last item of an array?
join the tags with commas
lowercase the username before comparing
cut the description to 80 characters
pad the invoice number with zeros
put the api url in a constant
retry three times instead of two
point the link at the new blog address
add the build folder to the ignore list
change the year in the copyright line
bump the patch version
add an assertion for the empty basket
update the expected value in the payment test
commit that and push it
stash my changes for a moment
which branch am I on?
restart the dev server
undo the last change to the stylesheet
copy that file to the backup folder
the enemy should move a bit slower
add Friday to the list of delivery days
use the camera's id as the key
the spinner never goes away after saving
in the booking form, put the phone field above the email field and leave the rest alone
the function that builds the report has a parameter called data, could you call it rows?
that makes sense, go for it
good idea
fair enough
all right, next one
I'll leave that with you
give me a moment to read through it
ignore my last message, it was meant for someone else
apologies, I got pulled into a call with marketing
I have a job interview later and I'm a bit nervous
we are painting the bedroom this weekend so I'll be offline
my parents are staying with us, so it has been a busy week
I listened to a fascinating podcast about octopuses on the way in
the wifi in this hotel is terrible
my flight was delayed and I only got home at two
our team lunch ran long, where had we got to?
I finally finished that novel last night
it's a public holiday here tomorrow
the baby kept us up, so bear with me if I'm slow
my manager asked about it again this morning, no pressure
funny, a friend of mine works in security and says the same
I used to write a lot of Java, years ago
honestly I never liked spreadsheets
you explain things better than my old teacher
this project has been going on for ever
that is a lot more text than I expected
was that hard to find?
so is it fixed or not?
what did you change in that last step?
hmm, the same message came up again
I'll merge it after the stand-up
leave a note above the billing code that it is temporary
put a comment on the scraper saying that it needs a rewrite one day
comment out the call to the email service while I test
turn the analytics flag off in the config
remove the Facebook icon from the header
add GitHub to the row of links at the bottom
the Google button should come before the Apple one
rename the Reports tab to Insights
change the heading on the careers page to Join us
the contact link goes to the old address, point it at /help
put the privacy link after the cookies link
the word marketing has a capital in the menu and nowhere else
inventory is spelt wrong in the error message
change the placeholder in the search field to Find a product
make the subscribe checkbox unticked by default
move the discount line above the subtotal
add a company name input to the registration form
add a currency key to the example json
add a wind speed property to the mock response
use Berlin instead of London in the fixture
replace the dummy phone number in the seed data
call the variable maxRetries rather than n
rename the docker folder to deploy
name the new file helpers.py
the sentiment function should take a list instead of a single string
give createOrder an optional coupon argument and hand it on to the constructor
have parseResume return the name as well as the text
import the logger from the shared module instead
that import should be relative
is the old pricing constant still referenced?
does anyone call this translate helper any more?
which case of the switch handles refunds?
what happens here if the playlist is empty?
what is the default for the timeout in this class?
why did you use a map there?
why is the audit variable declared twice?
print the file name along with the error
log how long the upload took
include the user's id in that warning
show the full exception instead of only the message
delete the backup copy of the schema file
get rid of the leftover test script in the root
remove the second call to refresh, one is enough
set the version in the package file to 1.4.0
make the cache last ten minutes instead of five
lower the learning rate in the config to 0.001
set the number of workers to four
run the nightly job at three rather than two
make the thumbnail 200 pixels wide
give the pricing cards the same height
use a lighter grey for the table border
the dropdown should be closed at first
left-align the text in the testimonial
put the total in bold on the invoice template
show Sold out instead of 0 on the product card
write the month as a word in the newsletter date
the slug has a double dash in it, strip one
round the calories to a whole number
the score should never go below zero
treat a missing stock count as zero
break out of the loop once you find the first match
flip that boolean, it reads the wrong way
wrap the video element in a div
use single quotes in this file like everywhere else
sort the imports
shorten that docstring to one line
mark the slow test as skipped for now
copy that test and change the input to a negative number
in the method that sends the reminder, check that the address is set before you build the message
on the settings page, move the delete account button to the bottom and make it red
where we format the shipping label, put the postcode after the city with a space between them
the helper you just added is fine, but move it below the main function and drop the extra blank lines
keep everything as it is, only change the number of columns in the gallery from three to four
I think the second version was better, so put that back and just keep the new variable names
add a subscription column to the accounts table
put a bitcoin address field on the customer model
the orders table needs a tracking column
drop the avatar column from the members table
add a portfolio property to the user object
""".strip().split("\n")

NEED_A_SKILL = """
help me work out a monthly budget so that I stop overspending
plan a week of meals for someone with diabetes
I want to get fit again, put together a training programme
I feel anxious all the time and want to track what sets it off
plan ten days in Portugal with trains and hotels
find the cheapest flight to Lisbon next month
will I need an umbrella in Oslo tomorrow?
turn off the lights downstairs and lower the heating
play some jazz in the kitchen
remind me to call the bank on Monday
what is on my calendar this week?
go through my inbox and draft answers to the urgent ones
save this to my notes and link it to the project page
tell the team in chat that the meeting has moved
open a ticket for this bug and assign it to me
what is in the news about electric cars today?
what are my shares worth, and should I sell any?
value this company from its annual accounts
work out how much tax I owe as a freelancer
match these bank statements with our books
read this lease and tell me what could hurt me
we need a privacy policy for European customers
tailor my CV to this job advert
write a job description and questions for the candidates
quiz me on this chapter until I know it
build a course that teaches beginners to program
translate this brochure into Japanese
make this essay sound less like a machine wrote it
proofread my thesis and fix the references
find recent papers on this subject and sum up what they agree on
write an application for research funding
is the difference between these two groups real or chance?
draw publication figures from these measurements
predict next quarter's sales from the last three years
clean up this messy customer data and find the outliers
train a model to spot defects in photos
which of these molecules could make a good drug?
find the mutations in these sequencing reads
simulate how this protein folds
map which neighbourhoods are at risk of flooding
combine these documents and number the pages
get the text out of these scanned receipts
make a slide deck for the quarterly review
build a spreadsheet that tracks our cash flow
draw a diagram of how the services talk to each other
design a logo and colours for my cafe
generate a picture of a castle at dusk
remove the background from these product photos
cut this video into short clips with captions
transcribe this interview and say who is speaking
compose background music for my podcast
nobody finds our site on Google
people fill their basket and then leave without paying
how much should we charge for the new plan?
what are our competitors doing better than us?
write a series of emails to win back old customers
schedule a month of posts for our social accounts
our adverts cost a fortune and bring nothing
write a cold message that gets buyers to answer
is this business idea any good?
decide which features to build first
write the requirements for the new product
we keep running out of stock, how much should we order?
angry customers wait days for an answer from us
collect the prices from these online shops every day
click through the site in a browser and take screenshots
our app looks dated, give it a proper design
can blind people use our website?
the site takes ages to load on phones
make the app work in several languages
build a mobile app for iPhone and Android
get my app accepted in the store
make a multiplayer game that runs in the browser
add a 3D scene that moves as you scroll
take card payments and subscriptions on our site
set up an online shop for my pottery
design an API that other companies can build on
design the database for a booking system
the database gets slower every week
move our data to the new warehouse every night
split this huge application into services
upgrade this old project to the current framework
help me understand this unfamiliar codebase
review my pull request before I merge it
this code has become a tangle, clean it up properly
write end-to-end tests for the whole sign-up flow
the tests fail at random and nobody knows why
track down why the program crashes after a few hours
find out what is eating all the memory
write documentation for new developers
write the release notes from the commit history
I have made a mess of my git history
run the tests and deploy whenever I push
put this app in a container
get my site online with its own domain
set up our cloud servers from code
the pods keep restarting in production
our hosting bill has doubled
alert me when the service goes down
production is down, what do we do first?
write up what went wrong in last night's outage
could a hacker break into our app?
check our dependencies for known vulnerabilities
someone leaked our keys, what now?
work out what this suspicious program does
get us ready for the security audit
my computer cannot reach the office network
write a script that backs up my server every night
build a chatbot that answers from our documents
my prompts give unreliable answers, improve them
get several AI agents to work together
make the assistant remember things between conversations
fine-tune a language model on our own data
speed up inference on the GPU
write firmware that reads a sensor on this board
launch a token and audit its contract
check my crypto balance and swap some coins
brainstorm with me before we build anything
break this big project into steps
merge two PDFs
create a Terraform module for a VPC
optimise this Postgres query plan
build a React dashboard with Tailwind
configure Prometheus and Grafana
analyse this dataset with pandas
send a message on Slack
summarise this YouTube video
resize these images
weather in Madrid
book a table for four
convert this to Word
deploy to Vercel
scan for secrets
draft a press release
make a flowchart
check my spelling and grammar
add these contacts to our CRM
put this table into Airtable for me
upload the report to our shared drive and send everyone the link
log my hours for this week in the timesheet
send the contract out for signing
post this photo to Instagram with a good caption
how do I say this politely in German?
how hot will it get this weekend?
what can I cook with what is in my fridge?
when is the next train to Manchester?
who is winning the match right now?
am I getting enough vitamins from what I eat?
I want to drink less, help me stick to it
explain my blood test results
my knee has hurt since the operation, what exercises should I do?
plan a birthday party with games for eight children
help me write a fantasy novel with believable characters
think of a name and a slogan for my brand
give me better headlines for this post
what should I offer for this house?
can I afford to retire at sixty?
how do I ask for a pay rise?
how big is the market for this?
why do customers cancel after the first month?
did the new version of the page sell more than the old one?
work through these equations symbolically
format my manuscript for this journal
make a poster for the conference
which stars are in this telescope image?
what is the right way to handle errors in Rust?
how should I manage state in a large Vue app?
how do I run things concurrently in Go without races?
I am new to Django, how should I lay out the project?
my automation workflow stops halfway and I can't see why
the build fails with an error that I don't understand
this report takes minutes to run, make it fast
it works locally but breaks on the server
make this code simpler and easier to maintain
find the bugs in this before our users do
how do I stop bots from hammering our API?
where should we keep passwords and keys?
how do I store files in Azure from Python?
what do I type in the terminal to find what is filling the disk?
send push notifications to our users' phones
add search that copes with typos to our catalogue
make the page feel alive with some animation
hand this work over to a colleague with everything they need
is it going to snow this week?
will it be dry enough for a barbecue on Saturday?
how cold is it outside?
what's the pollen count today?
is there a storm coming?
what is the French for library?
can you say this in Dutch?
turn the volume down a bit
next episode, please
put the radio on
switch the porch light on
is the front door locked?
set the thermostat to twenty
wake me at half past six
start a ten minute timer
add eggs to the shopping list
what have I got on tomorrow?
cancel my appointment on Friday
do I have any unread messages?
text Jo that I'm running late
make a note of that for me
where can I get a coffee near here?
how bad is the traffic to the airport?
what time does the post office close?
where is my parcel?
order the same pizza as last time
what's the euro worth today?
has the price of gold gone up?
how much did I spend last week?
what are today's headlines?
what's on at the cinema tonight?
how many steps did I do yesterday?
how do I make a good risotto?
take a screenshot
shrink this picture
shorten this video
download that clip for me
what does this article say?
look this up on the web
are there any pull requests waiting for me?
""".strip().split("\n")
