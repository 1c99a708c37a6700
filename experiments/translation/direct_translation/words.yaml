# Function words and fixed phrases, by the class that the rules know them by. They override the dictionary.
# A phrase is matched with its contractions written out, and its first word may be inflected.
pronoun:
  {i: aku, you: kamu, he: dia, she: dia, it: itu, we: kita, they: mereka, someone: seseorang, somebody: seseorang,
   anyone: siapa pun, anybody: siapa pun, everyone: semua orang, everybody: semua orang, nobody: tidak ada yang,
   no one: tidak ada yang}
object:
  {me: aku, him: dia, us: kami, them: mereka, myself: diriku, yourself: dirimu, himself: dirinya, herself: dirinya,
   itself: dirinya, ourselves: diri kita, themselves: diri mereka, mine: milikku, yours: milikmu, hers: miliknya,
   ours: milik kami, theirs: milik mereka, something: sesuatu, anything: apa pun, everything: semuanya,
   nothing: tidak ada, each other: satu sama lain}
possessive: {my: -ku, your: -mu, his: -nya, her: -nya, its: -nya, our: kami, their: mereka}
demonstrative: {this: ini, these: ini, that: itu, those: itu}
article: {the: itu, a: "", an: ""}
quantifier:
  {some: beberapa, any: "", all: semua, every: setiap, each: setiap, many: banyak, much: banyak, a lot of: banyak,
   lots of: banyak, a few: beberapa, several: beberapa, few: sedikit, a little: sedikit, both: kedua, "no": tidak ada,
   how many: berapa, how much: berapa banyak, one: satu, two: dua, three: tiga, four: empat, five: lima, six: enam,
   seven: tujuh, eight: delapan, nine: sembilan, ten: sepuluh, hundred: ratus, thousand: ribu}
be: {be: adalah, am: adalah, is: adalah, are: adalah, was: adalah, were: adalah, been: adalah, being: adalah}
have: {have: memiliki, has: memiliki, had: memiliki}
do: {do: melakukan, does: melakukan, did: melakukan}
modal:
  {will: akan, shall: akan, would: akan, can: bisa, could: bisa, may: mungkin, might: mungkin, must: harus,
   should: harus, ought to: harus, have to: harus, need to: perlu, want to: ingin, would like to: ingin,
   going to: akan, able to: bisa, used to: dulu, had better: sebaiknya, must not: tidak boleh}
not: {not: tidak}
to: {to: ke}
question:
  {what: apa, who: siapa, whom: siapa, whose: milik siapa, which: yang mana, where: di mana, when: kapan,
   why: mengapa, how: bagaimana, how long: berapa lama, how old: berapa umur, how often: seberapa sering,
   how far: seberapa jauh, what time: jam berapa}
preposition:
  {in: di, at: di, "on": di, into: ke dalam, from: dari, of: dari, for: untuk, with: dengan, without: tanpa, by: oleh,
   about: tentang, under: di bawah, over: di atas, above: di atas, behind: di belakang, in front of: di depan,
   between: di antara, near: dekat, during: selama, through: melalui, against: terhadap, than: daripada,
   as: sebagai, because of: karena, out of: dari, next to: di sebelah, around: sekitar}
conjunction:
  {and: dan, or: atau, but: tapi, if: kalau, because: karena, although: meskipun, though: meskipun, while: sementara,
   before: sebelum, after: setelah, until: sampai, since: sejak, whether: apakah, as soon as: segera setelah,
   as if: seolah-olah, so that: agar, that is why: itulah sebabnya, however: namun}
degree: {very: sangat, too: terlalu, so: begitu, quite: cukup, more: lebih, most: paling, less: kurang}
adverb:
  {never: tidak pernah, ever: pernah, always: selalu, often: sering, usually: biasanya, sometimes: kadang-kadang,
   already: sudah, still: masih, just: hanya, only: hanya, also: juga, even: bahkan, really: benar-benar,
   almost: hampir, probably: mungkin, maybe: mungkin, please: tolong, let us: ayo, yet: "", no longer: tidak lagi}
other:
  {here: di sini, there: di sana, now: sekarang, right now: sekarang, today: hari ini, tonight: malam ini,
   tomorrow: besok, yesterday: kemarin, last night: tadi malam, ago: yang lalu, again: lagi, anymore: lagi,
   soon: segera, together: bersama, well: dengan baik, very much: sekali, a lot: banyak, at all: sama sekali,
   at last: akhirnya, at first: awalnya, at least: setidaknya, of course: tentu saja, all right: baik-baik saja,
   there is: ada, there are: ada, there was: ada, there were: ada, is there: apakah ada, are there: apakah ada,
   excuse me: permisi, thank you: terima kasih, thanks: terima kasih, "yes": ya, how to: cara, years old: tahun,
   up: "", out: keluar, away: pergi, back: kembali, mr: Pak, mrs: Bu}
adjective: {next: depan, last: lalu, other: lain, another: lain, own: sendiri, better: lebih baik, best: terbaik}
verb:
  {look for: mencari, look at: melihat, look like: terlihat seperti, listen to: mendengarkan, wait for: menunggu,
   get up: bangun, wake up: bangun, give up: menyerah, come back: kembali, go home: pulang, come home: pulang,
   go out: keluar, find out: mengetahui, pick up: mengambil, take care of: merawat, turn on: menyalakan,
   turn off: mematikan, let: biarkan}
