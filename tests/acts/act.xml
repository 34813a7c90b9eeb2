<?xml version="1.0" encoding="UTF-8"?>
<ACT>
<BIB.INSTANCE><DOCUMENT.REF><COLL>L</COLL><NO.OJ>012</NO.OJ><YEAR>2031</YEAR><PAGE.FIRST>4</PAGE.FIRST></DOCUMENT.REF>
<LG.DOC>EN</LG.DOC><NO.SEQ>0001</NO.SEQ><PAGE.FIRST>4</PAGE.FIRST></BIB.INSTANCE>
<TITLE><TI><P><HT TYPE="UC">Commission Regulation</HT> (EU) 2031/17</P><P>of <DATE ISO="20310106">6 January 2031</DATE></P><P>on kites</P></TI></TITLE>
<PREAMBLE>
<PREAMBLE.INIT>THE EUROPEAN COMMISSION,</PREAMBLE.INIT>
<GR.VISA><VISA>Having regard to the Treaty,</VISA>
<VISA>Having regard to the Wind Directive<NOTE NOTE.ID="E1"><P>OJ L 1, 2.1.2030, p. 1.</P></NOTE>, and its annex,</VISA></GR.VISA>
<GR.CONSID><GR.CONSID.INIT>Whereas:</GR.CONSID.INIT>
<CONSID><NP><NO.P>(1)</NO.P><TXT>Kites fly. Kites also fall.</TXT></NP></CONSID>
<CONSID><NP><NO.P>(2)</NO.P><TXT>The Kite Code<NOTE NOTE.ID="E2"><P>OJ C 2, 3.1.2030, p. 2.</P></NOTE> is not binding.</TXT></NP></CONSID></GR.CONSID>
<PREAMBLE.FINAL>HAS ADOPTED THIS REGULATION:</PREAMBLE.FINAL>
</PREAMBLE>
<ENACTING.TERMS>
<DIVISION><TITLE><TI><P>CHAPTER I</P></TI><STI><P>Flying</P></STI></TITLE>
<ARTICLE><TI.ART>Article 1</TI.ART><STI.ART>Permits</STI.ART>
<PARAG><NO.PARAG>1.</NO.PARAG><ALINEA>A flyer shall apply within 14 days. The office shall reply within 14 days.</ALINEA>
<ALINEA>The flyer’s permit shall bear the word <QUOT.START CODE="2018"/>kite<QUOT.END CODE="2019"/> in red.</ALINEA></PARAG>
<PARAG><NO.PARAG>2.</NO.PARAG><ALINEA><P>A permit shall state:</P><LIST TYPE="alpha">
<ITEM><NP><NO.P>(a)</NO.P><TXT>the name of the flyer;</TXT></NP></ITEM>
<ITEM><NP><NO.P>(b)</NO.P><TXT>for each kite:</TXT><P><LIST TYPE="DASH"><ITEM><P>its colour,</P></ITEM><ITEM><P>its span;</P></ITEM></LIST></P></NP></ITEM>
<ITEM><NP><NO.P>(d)</NO.P><TXT>the fee, of at most EUR <FT TYPE="NUMBER">2000</FT>.</TXT></NP></ITEM></LIST></ALINEA></PARAG></ARTICLE>
<?PAGE NO='5'?>
<ARTICLE><TI.ART>Article 2</TI.ART><STI.ART>Appeals</STI.ART>
<ALINEA>A flyer may appeal within 14 days.</ALINEA><ALINEA>The board shall decide within 30 days.</ALINEA></ARTICLE>
</DIVISION>
<DIVISION><TITLE><TI><P>CHAPTER II</P></TI><STI><P>Final provisions</P></STI></TITLE>
<ARTICLE><TI.ART>Article 3</TI.ART><ALINEA><P>In the Wind Directive, the following Article is inserted:</P>
<QUOT.S><ARTICLE><TI.ART><QUOT.START CODE="2018"/>Article 2</TI.ART><PARAG><NO.PARAG>1.</NO.PARAG><ALINEA>Wind is free within 14 days.<QUOT.END CODE="2019"/></ALINEA></PARAG></ARTICLE></QUOT.S>.</ALINEA></ARTICLE>
</DIVISION>
</ENACTING.TERMS>
<FINAL><SIGNATURE><PL.DATE><P>Done at Brussels, 6 January 2031.</P></PL.DATE><SIGNATORY><P>For the Commission</P></SIGNATORY></SIGNATURE></FINAL>
</ACT>
