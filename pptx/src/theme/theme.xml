<a:theme name="Plain">
  <a:themeElements>
    <a:clrScheme name="Plain">
      <a:dk1><a:srgbClr val="1F2933"/></a:dk1>
      <a:lt1><a:srgbClr val="FFFFFF"/></a:lt1>
      <a:dk2><a:srgbClr val="14304F"/></a:dk2>
      <a:lt2><a:srgbClr val="EEF3F8"/></a:lt2>
      <a:accent1><a:srgbClr val="1F66B3"/></a:accent1>
      <a:accent2><a:srgbClr val="E8912D"/></a:accent2>
      <a:accent3><a:srgbClr val="2A9D8F"/></a:accent3>
      <a:accent4><a:srgbClr val="7B61A8"/></a:accent4>
      <a:accent5><a:srgbClr val="C9504A"/></a:accent5>
      <a:accent6><a:srgbClr val="7B8794"/></a:accent6>
      <a:hlink><a:srgbClr val="1F66B3"/></a:hlink>
      <a:folHlink><a:srgbClr val="7B61A8"/></a:folHlink>
    </a:clrScheme>
    <a:fontScheme name="Plain">
      <a:majorFont><a:latin typeface="Calibri"/><a:ea typeface=""/><a:cs typeface=""/></a:majorFont>
      <a:minorFont><a:latin typeface="Calibri"/><a:ea typeface=""/><a:cs typeface=""/></a:minorFont>
    </a:fontScheme>
    <a:fmtScheme name="Plain">
      <a:fillStyleLst>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      </a:fillStyleLst>
      <a:lnStyleLst>
        <a:ln w="9525"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
        <a:ln w="19050"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
        <a:ln w="28575"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
      </a:lnStyleLst>
      <a:effectStyleLst>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
      </a:effectStyleLst>
      <a:bgFillStyleLst>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      </a:bgFillStyleLst>
    </a:fmtScheme>
  </a:themeElements>
</a:theme>
