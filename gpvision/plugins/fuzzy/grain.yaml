# The price of unhusked rice, from "Implementasi Logika Fuzzy Mamdani untuk Menentukan Harga Gabah".
# A set is a triangle [start, peak, end] or a trapezoid [start, top, top, end].
inputs:
  moisture:
    unit: "%"
    range: [0, 50]
    sets:
      low: [0, 0, 13, 14]
      medium: [13, 19, 25]
      high: [23, 30, 50, 50]
  dirt:
    unit: "%"
    range: [0, 20]
    sets:
      few: [0, 0, 2, 3]
      medium: [2, 6, 10]
      many: [8, 12, 20, 20]
output:
  price:
    unit: Rp
    range: [3500, 5000]
    sets:
      low: [3500, 3500, 3750, 4100]
      GKP: [4000, 4400, 4700]
      # The source says only that GKG rises from 4500. Where it levels off is our choice.
      GKG: [4500, 4750, 5000, 5000]
rules:
  - if moisture is low and dirt is few then price is GKG
  - if moisture is low and dirt is medium then price is GKP
  - if moisture is medium and dirt is few then price is GKP
  - if moisture is medium and dirt is medium then price is GKP
  - if moisture is high or dirt is many then price is low
