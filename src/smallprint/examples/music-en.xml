Example Music Terms of Use

Example Music is fictional, and this model-written text is only a sample of inline tags.

1. The service

1.1 Example Music lets you listen to songs and share playlists. <use2>By using the service, you accept these terms.</use2>

1.2 You need an internet connection and a supported device.

2. Your subscription

2.1 The subscription costs 9 euros a month. You can cancel it in your settings.

2.2 <ch2>We may change the price or the catalogue at any time.</ch2> We will post such changes on our website.

3. Your playlists

3.1 You are responsible for the titles and pictures that you upload.

3.2 <cr3><ter3>We may delete your playlists or close your account without notice and without giving a reason.</ter3></cr3>

4. Liability and disputes

4.1 <ltd2>We are not liable for interruptions of the service or for the loss of your playlists.</ltd2>

4.2 <law2>These terms are governed by Swedish law.</law2> <j1>You may bring a claim in the courts of the country where you live.</j1>
