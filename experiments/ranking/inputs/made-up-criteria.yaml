# The four criteria of "Sistem Pendukung Keputusan Kelayakan TKI ke Luar Negeri Menggunakan FMADM".
# The weights, terms and conversion tables are made up. Do not judge real people by them.
id: candidate
terms:
  very low: [0, 0, 0.25]
  low: [0, 0.25, 0.5]
  medium: [0.25, 0.5, 0.75]
  high: [0.5, 0.75, 1]
  very high: [0.75, 1, 1]
criteria:
  age:
    weight: 0.15
    convert:
      18 to under 21: medium
      21 to under 31: very high
      31 to under 41: high
      41+: low
  education:
    weight: 0.2
    convert:
      primary: very low
      lower secondary: low
      upper secondary: medium
      diploma: high
      degree: very high
  psychological_test:
    weight: 0.4
  experience:
    weight: 0.25
    convert:
      0 to under 1: very low
      1 to under 3: medium
      3 to under 6: high
      6+: very high
